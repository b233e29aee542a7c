title: Aspect-based sentiment analysis across domains
author: The absa_lib authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", runs]

execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence]

sphinx:
  config:
    myst_heading_anchors: 2
    html_theme_options:
      navbar_persistent: [] # or the search box appears twice
