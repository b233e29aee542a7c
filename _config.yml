title: Aspect-based sentiment analysis across domains
author: The absa_lib authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", runs]

# The project's address, which it does not have yet. `make address` copies it into the notebooks.
repository:
  url: ""

execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon]
  config:
    autodoc_typehints: none
    napoleon_use_ivar: true
    napoleon_attr_annotations: false
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_theme_options:
      navbar_persistent: [] # or the search box appears twice
    mathjax_path: load-mathjax.js
    myst_heading_anchors: 3
