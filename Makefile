# A tag gives the version. Without one it is the changelog's latest, marked with the commit.
describe = $(shell git describe --dirty $(1) 2>/dev/null | sed 's/^v//')
VERSION ?= $(or $(call describe,--tags),$(shell awk '/^## / { print $$2; exit }' CHANGELOG.md)-$(or $(call describe,--always),dev))
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
LDFLAGS = -X github.com/gyre-rdf/gyre/api.version=$(VERSION)

export CGO_ENABLED = 0

.PHONY: build test lint race crash-test bench bench-peers dist

build:
	go build -ldflags '$(LDFLAGS)' -o bin/gyre ./cmd/gyre

test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run ./...

race:
	CGO_ENABLED=1 go test -race -timeout 30m ./...

# The long forms of the randomised tests.
crash-test:
	go test ./reasoner -timeout 30m -run 'SIGKILL|Random' -v -kills 200 -seeds 500

bench:
	go test ./bench -run '^$$' -bench .

# Needs GYRE_BENCH; see docs/benchmarks.md.
bench-peers:
	go run ./bench/peers $(ARGS)

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -trimpath -ldflags '-s -w $(LDFLAGS)' \
			-o dist/gyre-$(VERSION)-$${platform%/*}-$${platform#*/} ./cmd/gyre; \
	done
	cd dist && $$(command -v sha256sum || echo shasum -a 256) gyre-* > SHA256SUMS
