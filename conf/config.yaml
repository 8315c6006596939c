defaults:
  - _self_
  - fraction: "0.85"
  - budget: "0.02"
  - dataset: digits
  - encoder: auto
  - outlier: none
  - ssl_method: l2tsvm
  - query: none
  - classifier: svm
  - metric: f1
  - tune: none
  - experiment: null
  - task: run

# The number of training labels to keep, in place of fraction.
labels: null
seed: 0
# Whether to fit the classifier on every training label too, as a reference.
ceiling: true

tracking:
  # Unset: MLFLOW_TRACKING_URI, else mlruns/mlflow.db under the working folder.
  uri: null
  experiment: ssl_exp

workers: null
scheduler: null
rerun: false
dry_run: false

output: null
answers: null
model: null

# What an overlay wants of the options of other groups; each option reads its own.
hints: {}

hydra:
  help:
    app_name: ssl_exp
    template: |
      ssl_exp: do the unlabeled rows of a table help, and which rows should be labeled next?

      Usage: python -m ssl_exp [-m] [key=value ...]

        python -m ssl_exp dataset=bank ssl_method=labelprop labels=200
        python -m ssl_exp -m ssl_method=l2tsvm,labelprop "seed=range(10)"
        python -m ssl_exp -m hydra/sweeper=optuna "classifier.C=tag(log,interval(0.001,100))"
        python -m ssl_exp task=report output=report
        python -m ssl_exp task=label dataset=file dataset.path=clients.csv dataset.target=subscribed output=out

      == Groups: choose with group=option; fraction and budget also take any number ==

      $APP_CONFIG_GROUPS
      == Settings: change with key=value, such as classifier.C=10 ==

      $CONFIG
      -m runs every combination of comma-separated values. --hydra-help lists Hydra's own flags.
