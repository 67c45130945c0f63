format: jb-book
root: book/intro
parts:
  - caption: The lecture
    chapters:
      - file: notebooks/01_structured_prediction
      - file: notebooks/02_quadratic_surrogate
      - file: notebooks/03_span_condition
      - file: notebooks/04_calibration_function
      - file: notebooks/05_lower_bound
      - file: notebooks/06_hardness
      - file: notebooks/07_sgd
      - file: notebooks/08_sample_complexity
  - caption: Past the lecture
    chapters:
      - file: notebooks/09_inconsistent_scores
      - file: notebooks/10_which_losses
      - file: notebooks/11_other_surrogates
      - file: notebooks/12_practice
  - caption: Worksheet
    chapters:
      - file: notebooks/13_your_own_loss
  - caption: Reference
    chapters:
      - file: book/notation
      - file: book/results
      - file: book/reference
      - file: book/loss_files
      - file: book/performance
      - file: book/bibliography
      - file: book/contributing
