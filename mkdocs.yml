site_name: Crossneedle
site_dir: build/manual
strict: true
exclude_docs: "*.py"
theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Start: [index.md, start/tutorial.md, start/install.md]
  - Guides:
      - guides/reproduce-the-paper.md
      - guides/add-a-model.md
      - guides/scan-your-documents.md
      - guides/audit-your-system.md
      - guides/judge-answers.md
      - guides/try-a-cure.md
      - guides/ship-a-cure.md
      - guides/add-a-language.md
      - guides/plan-a-study.md
      - guides/run-on-a-cluster.md
      - guides/find-out-why.md
      - guides/rank-many-languages.md
      - guides/share-a-study.md
  - Concepts: [concepts/method.md, concepts/report.md, concepts/scoring.md, concepts/statistics.md]
  - Reference:
      - reference/commands.md
      - reference/keys.md
      - reference/inputs.md
      - reference/results.md
      - reference/api.md
      - reference/store.md
  - Evidence: [evidence/findings.md, evidence/calibration.md, evidence/performance.md]
  - Development: [development.md]
