version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nolintlint, revive, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
        - name: error-return
        - name: indent-error-flow
        - name: var-naming
    # Imports go one way: cmd, api, gyre, scheduler, reasoner, store, ontology.
    depguard:
      rules:
        ontology:
          files: ["**/ontology/**", "!$test"]
          deny:
            - &store { pkg: github.com/gyre-rdf/gyre/store, desc: imports go one way }
            - &reasoner { pkg: github.com/gyre-rdf/gyre/reasoner, desc: imports go one way }
            - &scheduler { pkg: github.com/gyre-rdf/gyre/scheduler, desc: imports go one way }
            - &root { pkg: github.com/gyre-rdf/gyre$, desc: imports go one way }
            - &api { pkg: github.com/gyre-rdf/gyre/api, desc: imports go one way }
            - &bench { pkg: github.com/gyre-rdf/gyre/bench, desc: the product does not import its benchmarks }
        store:
          files: ["**/store/**", "!$test"]
          deny: [*reasoner, *scheduler, *root, *api, *bench]
        reasoner:
          files: ["**/reasoner/**", "!$test"]
          deny: [*scheduler, *root, *api, *bench]
        scheduler:
          files: ["**/scheduler/**", "!$test"]
          deny: [*root, *api, *bench]
        api:
          files: ["**/api/**", "!$test"]
          deny: [*bench]
formatters:
  enable: [gofmt]
