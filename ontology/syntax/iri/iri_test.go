package iri

import "testing"

func TestResolve(t *testing.T) {
	const base = "http://H/one/two/doc?q#f"
	for _, c := range [][3]string{
		{base, "", "http://H/one/two/doc?q"},
		{base, "#", "http://H/one/two/doc?q#"},
		{base, "?", "http://H/one/two/doc?"},
		{base, "é%2f", "http://H/one/two/é%2f"},
		{base, "..", "http://H/one/"},
		{base, "../../../x/./y/.", "http://H/x/y/"},
		{base, "a//../b?../c", "http://H/one/two/a/b?../c"},
		{base, "/.x", "http://H/.x"},
		{base, "//other", "http://other"},
		{"http://H", "x", "http://H/x"},
		{"tag:a/b", "c", "tag:a/c"},
		{"urn:x", "#y", "urn:x#y"},
		{"", "e:a/../b", "e:a/../b"},
	} {
		if got, ok := Resolve(c[0], c[1]); got != c[2] || !ok {
			t.Errorf("%q at %q is %q, want %q", c[1], c[0], got, c[2])
		}
	}
	if got, ok := Resolve("/no/scheme", "x"); ok {
		t.Errorf("a relative base gave %q", got)
	}
}
