hydra:
  mode: RUN
  searchpath: []
  run:
    dir: /work/main/results
  sweep:
    dir: ${output_folder:}
    subdir: ${hydra.job.num}
  hydra_logging:
    root: null
  job_logging:
    root: null
  sweeper:
    _target_: hydra._internal.core_plugins.basic_sweeper.BasicSweeper
    max_batch_size: null
    params: null
  launcher:
    _target_: hydra_plugins.twr_law.TogetherLauncher
  callbacks:
    guard_output:
      _target_: experiments.cli.session.GuardOutput
  help:
    app_name: ???
    header: ???
    footer: ???
    template: ???
  hydra_help:
    hydra_help: ???
    template: ???
  output_subdir: .hydra
  overrides:
    hydra:
    - hydra.mode=RUN
    - hydra.run.dir=/work/main/results
    task:
    - table='6'
    - out=results
  job:
    name: main
    chdir: null
    override_dirname: out=results,table='6'
    id: ???
    num: ???
    config_name: config
    env_set: {}
    env_copy: []
    config:
      override_dirname:
        kv_sep: '='
        item_sep: ','
        exclude_keys: []
  runtime:
    version: 1.3.8
    version_base: '1.3'
    cwd: /work/main
    config_sources:
    - path: hydra.conf
      schema: pkg
      provider: hydra
    - path: /work/main/conf
      schema: file
      provider: main
    - path: ''
      schema: structured
      provider: schema
    output_dir: /work/main/results
    choices:
      figure: null
      table: '6'
      classifier: unset
      reducer: unset
      prep: unset
      protocol: unset
      dataset: unset
      hydra/job_logging: null
      hydra/hydra_logging: null
      hydra/hydra_help: null
      hydra/help: null
      hydra/env: null
      hydra/callbacks: null
      hydra/sweeper: basic
      hydra/launcher: together
      hydra/output: null
  verbose: false
