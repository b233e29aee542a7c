format: jb-book
root: book/introduction
parts:
  - caption: Adapting without labels
    chapters:
      - file: notebooks/01-formatting-data
      - file: notebooks/02-text-to-label
      - file: notebooks/03-constrained-decoding
      - file: notebooks/04-label-to-text
      - file: notebooks/05-filtering
      - file: notebooks/06-final-training
      - file: notebooks/07-what-matters
  - caption: The entire space
    chapters:
      - file: notebooks/08-sample-selection-bias
      - file: notebooks/09-four-towe-models
  - caption: Both papers at work
    chapters:
      - file: notebooks/10-the-bias-in-bgca
      - file: notebooks/11-your-own-reviews
  - caption: Findings and terms
    chapters:
      - file: book/results
      - file: book/glossary
      - file: book/bibliography
  - caption: Reference
    chapters:
      - file: book/reference/commands
      - file: book/reference/reviews
      - file: book/reference/report
      - file: book/reference/python
      - file: book/reference/data
      - file: book/reference/method
      - file: book/reference/towe
      - file: book/reference/span-pair
      - file: book/reference/reproduce
      - file: book/reference/departures
      - file: book/reference/storage
      - file: book/reference/speed
      - file: book/reference/notebooks
