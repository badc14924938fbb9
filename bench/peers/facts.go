package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gyre-rdf/gyre/bench/workload"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// A key names a class, as "c <iri>", or a property, as "p <iri>".
func key(predicate, object ontology.Term) string {
	if predicate == ontology.RDFType {
		return "c " + string(object)
	}
	return "p " + string(predicate)
}

// relations gives, by key, where specialised rules take a class or property's
// facts and leave its closure. Every other triple goes in the relation t.
type relations map[string]struct{ input, output string }

func readRelations(path string) (relations, error) {
	text, err := os.ReadFile(path)
	found := relations{}
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) != 4 {
			return nil, fmt.Errorf("%s: %q does not have four fields", path, line)
		}
		found[fields[0]+" "+fields[1]] = struct{ input, output string }{fields[2], fields[3]}
	}
	return found, err
}

// eachFact passes on a workload's triples as facts, whose arguments are terms in their N-Triples spelling.
func eachFact(w workload.Workload, layout relations, emit func(relation string, arguments ...string)) error {
	batch, err := w.Batch()
	for q := range batch.Quads() {
		switch relation, known := layout[key(q.P, q.O)]; {
		case !known:
			emit("t", string(q.S), string(q.P), syntax.Format(q.O))
		case q.P == ontology.RDFType:
			emit(relation.input, string(q.S))
		default:
			emit(relation.input, string(q.S), syntax.Format(q.O))
		}
	}
	return err
}

// writeSouffleFacts writes a file for each input relation into a new folder.
func writeSouffleFacts(dir string, w workload.Workload, layout relations) error {
	files := map[string][]byte{"t": nil, "scm": []byte("1\n")}
	for _, relation := range layout {
		files[relation.input] = nil
	}
	err := errors.Join(os.Mkdir(dir, 0o700), eachFact(w, layout, func(relation string, arguments ...string) {
		files[relation] = append(append(files[relation], strings.Join(arguments, "\t")...), '\n')
	}))
	for relation, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, relation+".facts"), text, 0o600))
	}
	return err
}

func writeClingoFacts(path string, w workload.Workload, layout relations) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, escaper := bufio.NewWriter(file), strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	err = eachFact(w, layout, func(relation string, arguments ...string) {
		for i, argument := range arguments {
			arguments[i] = escaper.Replace(argument)
		}
		fmt.Fprintf(out, "%s(\"%s\").\n", relation, strings.Join(arguments, `","`))
	})
	return errors.Join(err, out.Flush(), file.Close())
}
