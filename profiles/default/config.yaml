# A killed run finishes when it is started again. The workflow takes a lock of its own, which dies with it.
rerun-incomplete: true
nolock: true
