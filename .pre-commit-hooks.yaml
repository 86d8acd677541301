# require_serial: one run sees all the files, uses every core, and reports a header's finding once.
- id: cuda-tidy
  name: cuda-tidy
  description: Builds cuda-tidy, fetches the CUDA headers, and lints the staged CUDA files.
  entry: cuda-tidy
  language: python
  additional_dependencies: [".[headers]"]
  types_or: [cuda]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: cuda-tidy-fix
  name: cuda-tidy --fix
  description: Like cuda-tidy, and applies the certain fixes.
  entry: cuda-tidy --fix
  language: python
  additional_dependencies: [".[headers]"]
  types_or: [cuda]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: cuda-tidy-system
  name: cuda-tidy
  description: Lints the staged CUDA files with the cuda-tidy on PATH.
  entry: cuda-tidy
  language: system
  types_or: [cuda]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
