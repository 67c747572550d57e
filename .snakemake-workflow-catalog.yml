usage:
  mandatory-flags:
    desc: >-
      Clone the repository and run it there, with ./run or inside its environment.yml. Deployed as a module,
      the workflow would lack the Python package that lies beside its scripts.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
