packages:
  - packages/*
  - apps/*
  - test-e2e
  - bench

# A habitual `npm install` stalls on pnpm's default, symlinked layout.
nodeLinker: hoisted
confirmModulesPurge: false
