package record

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
)

// Text returns a string literal of text that may not be valid UTF-8, such as a program's output.
func Text(text string) ontology.Term { return ontology.String(strings.ToValidUTF8(text, "\uFFFD")) }

// termOf returns the term for a value that is not a record, pointer or slice.
func termOf(v reflect.Value) ontology.Term {
	switch value := v.Interface().(type) {
	case ontology.Term:
		return value
	case time.Time:
		return ontology.DateTime(value)
	case interface{ Term() ontology.Term }:
		return value.Term()
	}
	switch {
	case v.Kind() == reflect.String:
		return Text(v.String())
	case v.Kind() == reflect.Bool:
		return ontology.Boolean(v.Bool())
	case v.CanInt():
		return ontology.Integer(v.Int())
	case v.CanFloat():
		return number(v.Float())
	}
	panic(fmt.Sprintf("record: a %s cannot be a literal", v.Type()))
}

// number prefers xsd:decimal, which is what 0.7 means in a query.
func number(f float64) ontology.Term {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return ontology.Typed(strings.NewReplacer("+Inf", "INF", "Inf", "INF").Replace(fmt.Sprint(f)), ontology.XSDDouble)
	}
	return ontology.Typed(strconv.FormatFloat(f, 'f', -1, 64), ontology.XSDDecimal)
}

// setTerm stores a term in v, allocating if v is a pointer.
func setTerm(v reflect.Value, term ontology.Term) error {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	text := term.Value()
	switch target := v.Addr().Interface().(type) {
	case *ontology.Term:
		*target = term
		return nil
	case *time.Time:
		return target.UnmarshalText([]byte(text))
	case Literal:
		return target.UnmarshalText([]byte(text))
	}
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
		return nil
	case v.Kind() == reflect.Bool:
		b, err := strconv.ParseBool(text)
		v.SetBool(b)
		return err
	case v.CanInt():
		n, err := strconv.ParseInt(text, 10, 64)
		v.SetInt(n)
		return err
	case v.CanFloat():
		f, err := strconv.ParseFloat(text, 64)
		v.SetFloat(f)
		return err
	}
	panic(fmt.Sprintf("record: a %s cannot be read from a literal", v.Type()))
}
