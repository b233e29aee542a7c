# conda env create -f environment.yml && conda activate absa && pytest
name: absa
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - spacy-model-en_core_web_lg=3.8.0
  - pip:
      - --constraint constraints.txt
      - --editable .[dev,lab]
