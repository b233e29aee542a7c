// `make book` puts a copy of MathJax beside this file where it can, so that the book reads offline.
{
  const load = (src, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onerror }));
  load(new URL("mathjax/tex-svg-full.js", document.currentScript.src), () =>
    load("https://cdn.jsdelivr.net/npm/mathjax@3.2.2/es5/tex-svg-full.js"),
  );
}
