# Everything that Retirage needs, on Windows too. From this folder:
#   conda env create -f environment.yml
#   conda activate retirage
name: retirage
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - tesseract  # With all its languages.
  - pango
  - pip
  - pip:
      - .[dictionaries]  # conda-forge has no French one.
