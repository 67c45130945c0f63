# The book through conda:
#     micromamba create -f environment.yml && micromamba activate calibrated-surrogates
#     make VENV= book test
name: calibrated-surrogates
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - make
  - pip
  # The package
  - ipython>=8
  - matplotlib-base>=3.8
  - numpy>=2
  - scipy>=1.15
  - sympy>=1.13
  # Its extras: data, book, test and lab
  - scikit-learn>=1.5
  - jupyter-book>=1.0.4,<2
  - hatchling>=1.25
  - nbval>=0.11
  - pytest>=8
  - pytest-xdist
  - jupyterlab>=4
  - pip:
      - river>=0.22
      - sphinx-mathjax-offline
      - --editable .
