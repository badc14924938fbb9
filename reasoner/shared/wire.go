package shared

import (
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"reflect"
	"sync"
	"unsafe"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// The holder greets a connection with a line that gives its version and pid.
// From then on both sides send gob values, which unlike JSON keep every byte of
// a term. A call is a request, the parts of a load's batch, and replies up to
// the one that is Done. A connection carries one call at a time, and the client
// cancels it by closing its sending half. Terms and triples in bulk travel as
// packed bytes, which costs no reflection and no allocation apiece.
const (
	greetingFormat = "gyre %s %d\n"
	// protocol counts the changes that the shape of the messages does not show.
	protocol = 1
	// partSize is the size past which packed bytes are sent.
	partSize = 64 << 10
)

// reply is a part of an answer.
type reply struct {
	Head  *sparql.Head
	Rows  int // in Terms, all of one width
	Width int
	Terms []byte

	Done   bool
	Result *result
	Err    *fault.Error
}

// batchPart is a part of a batch: terms in the order of their IDs, so that
// interning them again gives the same IDs, or runs of triples.
type batchPart struct {
	Terms    []byte
	Runs     []byte
	Last     bool
	Prefixes ontology.Prefixes
}

// version differs between any two builds that would misread each other. Gob
// drops the fields that it does not know, and a dropped precondition would be
// a wrong write, so the shape of every message is a part of it.
var version = sync.OnceValue(func() string {
	hash, seen := fnv.New64a(), map[reflect.Type]bool{}
	describe(hash, reflect.TypeFor[request](), seen)
	describe(hash, reflect.TypeFor[reply](), seen)
	describe(hash, reflect.TypeFor[batchPart](), seen)
	for id := range ontology.FirstFreeID {
		fmt.Fprint(hash, ontology.FixedTerm(id))
	}
	return fmt.Sprintf("%d.%x", protocol, hash.Sum64())
})

func describe(w io.Writer, t reflect.Type, seen map[reflect.Type]bool) {
	fmt.Fprint(w, t.Kind())
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		describe(w, t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() {
				fmt.Fprint(w, field.Name)
				describe(w, field.Type, seen)
			}
		}
	}
}

var errGarbled = errors.New("garbled message between gyre processes")

func appendTerm(packed []byte, t ontology.Term) []byte {
	return append(binary.AppendUvarint(packed, uint64(len(t))), t...)
}

// cutTerm returns the first term, which points into packed, and the rest.
func cutTerm(packed []byte) (ontology.Term, []byte, error) {
	length, n := binary.Uvarint(packed)
	if n <= 0 || length > uint64(len(packed)-n) {
		return "", nil, errGarbled
	}
	packed = packed[n:]
	return ontology.Term(unsafe.String(unsafe.SliceData(packed), length)), packed[length:], nil
}

// rowPacker is the sink that sends an answer. It holds back the head with the
// first rows, so a short answer is one message and arrives whole or not at all.
type rowPacker struct {
	send    func(*reply) error
	pending reply
}

func (p *rowPacker) Head(head sparql.Head) error {
	p.pending.Head = &head
	return nil
}

func (p *rowPacker) Row(row []ontology.Term) error {
	for _, t := range row {
		p.pending.Terms = appendTerm(p.pending.Terms, t)
	}
	p.pending.Rows++
	p.pending.Width = len(row)
	if len(p.pending.Terms) < partSize {
		return nil
	}
	err := p.send(&p.pending)
	p.pending = reply{Terms: p.pending.Terms[:0]}
	return err
}

// finish sends the last rows with the outcome of the call.
func (p *rowPacker) finish(res result, err error) error {
	p.pending.Done, p.pending.Result = true, &res
	if err != nil {
		p.pending.Err = fault.From(err)
	}
	return p.send(&p.pending)
}

// deliver passes on the head and rows. The terms keep r.Terms alive, so it must not be reused.
func (r *reply) deliver(sink sparql.Sink) (err error) {
	if r.Head != nil {
		if err := sink.Head(*r.Head); err != nil {
			return err
		}
	}
	row, packed := make([]ontology.Term, r.Width), r.Terms
	for range r.Rows {
		for i := range row {
			if row[i], packed, err = cutTerm(packed); err != nil {
				return err
			}
		}
		if err := sink.Row(row); err != nil {
			return err
		}
	}
	return nil
}

const (
	runHeaderSize = 8 // graph and number of triples
	tripleSize    = 12
)

func sendBatch(out *gob.Encoder, batch *ontology.Batch) error {
	var part batchPart
	sendIfFull := func() error {
		if len(part.Terms)+len(part.Runs) < partSize {
			return nil
		}
		err := out.Encode(&part)
		part.Terms, part.Runs = part.Terms[:0], part.Runs[:0]
		return err
	}
	resources, literals := batch.Terms.Limits()
	for _, ids := range [][2]ontology.ID{{ontology.FirstFreeID, resources}, {ontology.LiteralBit, literals}} {
		for id := ids[0]; id < ids[1]; id++ {
			part.Terms = appendTerm(part.Terms, batch.Terms.Term(id))
			if err := sendIfFull(); err != nil {
				return err
			}
		}
	}
	for _, run := range batch.Runs {
		part.Runs = appendRun(part.Runs, run)
		if err := sendIfFull(); err != nil {
			return err
		}
	}
	part.Last, part.Prefixes = true, batch.Prefixes
	return out.Encode(&part)
}

func appendRun(packed []byte, run ontology.Run) []byte {
	put := binary.LittleEndian.AppendUint32
	packed = put(put(packed, uint32(run.Graph)), uint32(len(run.Triples)))
	for _, t := range run.Triples {
		packed = put(put(put(packed, uint32(t.S)), uint32(t.P)), uint32(t.O))
	}
	return packed
}

func cutRun(packed []byte) (ontology.Run, []byte, error) {
	id := func(at int) ontology.ID { return ontology.ID(binary.LittleEndian.Uint32(packed[at:])) }
	if len(packed) < runHeaderSize || int(id(4)) > (len(packed)-runHeaderSize)/tripleSize {
		return ontology.Run{}, nil, errGarbled
	}
	run := ontology.Run{Graph: id(0), Triples: make([]ontology.IDTriple, id(4))}
	packed = packed[runHeaderSize:]
	for i := range run.Triples {
		run.Triples[i] = ontology.IDTriple{S: id(0), P: id(4), O: id(8)}
		packed = packed[tripleSize:]
	}
	return run, packed, nil
}

func receiveBatch(in *gob.Decoder) (*ontology.Batch, error) {
	batch := new(ontology.Batch)
	var part batchPart
	for !part.Last {
		part.Terms, part.Runs = part.Terms[:0], part.Runs[:0]
		if err := in.Decode(&part); err != nil {
			return nil, err
		}
		for packed := part.Terms; len(packed) > 0; {
			term, rest, err := cutTerm(packed)
			if err != nil {
				return nil, err
			}
			batch.Terms.Intern(term)
			packed = rest
		}
		for packed := part.Runs; len(packed) > 0; {
			run, rest, err := cutRun(packed)
			if err != nil {
				return nil, err
			}
			batch.Runs, packed = append(batch.Runs, run), rest
		}
	}
	batch.Prefixes = part.Prefixes
	return batch, nil
}
