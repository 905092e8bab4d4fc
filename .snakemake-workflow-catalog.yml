usage:
  software-stack-deployment:
    conda: false  # the rules' environment works only from a checkout
    apptainer: false
    apptainer+conda: false
  report: true
