format: jb-book
root: book/introduction
parts:
  - caption: Findings
    chapters:
      - file: book/results
  - caption: Reference
    chapters:
      - file: book/reference/commands
      - file: book/reference/data
      - file: book/reference/method
      - file: book/reference/storage
      - file: book/reference/speed
