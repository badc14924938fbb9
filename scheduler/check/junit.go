package check

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	Failures []junitProblem `xml:"failure"`
	Errors   []junitProblem `xml:"error"`
	Skipped  *struct{}      `xml:"skipped"`
}

func (c junitCase) test(suite string) Test {
	test := Test{Suite: cmp.Or(c.Class, suite), Name: c.Name, Outcome: Pass}
	if problems := append(c.Failures, c.Errors...); len(problems) > 0 {
		test.Outcome, test.Message = Fail, cmp.Or(problems[0].Message, problems[0].Text)
	} else if c.Skipped != nil {
		test.Outcome = Skip
	}
	return test
}

// ParseJUnit reads a JUnit XML report. With an error it also returns what it had read.
// Well-formed XML that has no testsuite or testsuites element gives a Report with no Runner.
func ParseJUnit(r io.Reader) (Report, error) {
	decoder := xml.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") { // its byte order mark has been followed
			return r, nil
		}
		return charset.NewReaderLabel(label, r)
	}
	var t tally
	var suite string
	declared := 0 // the most failures that any one suite owns up to
	for {
		token, err := decoder.Token()
		start, _ := token.(xml.StartElement)
		switch start.Name.Local {
		case "testsuite", "testsuites":
			t.Runner, suite = JUnit, attribute(start, "name")
			failures, _ := strconv.Atoi(attribute(start, "failures"))
			crashes, _ := strconv.Atoi(attribute(start, "errors"))
			declared = max(declared, failures+crashes)
		case "testcase":
			var c junitCase
			if err = decoder.DecodeElement(&c, &start); err == nil {
				t.add(c.test(suite))
			}
		}
		if err == nil {
			continue
		}
		if t.Failed == 0 {
			t.Failed = declared
		}
		if errors.Is(err, io.EOF) {
			return t.Report, nil
		}
		line, column := decoder.InputPos()
		return t.Report, fault.New(fault.Input, "bad_junit", "not a JUnit report: %w", err).At(fault.Place{Line: line, Column: column})
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
