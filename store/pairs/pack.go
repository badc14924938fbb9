package pairs

import (
	"encoding/binary"
	"errors"

	"github.com/gyre-rdf/gyre/ontology"
)

// ErrMalformed is returned for bytes that Pack did not write.
var ErrMalformed = errors.New("malformed block of pairs")

// The low bits of a packed pair's first varint.
const (
	newKey = 1 // clear: the key repeats, and the rest is the step in value
	farKey = 2 // with newKey: the step in key follows; otherwise it is 1
)

// Pack appends a run: its length, then each pair as a difference from the one
// before. A new key's first value is a signed difference from the previous
// key's first value, since neighbouring subjects have neighbouring objects.
func Pack(dst []byte, run []Pair) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(run)))
	var previous Pair
	var first ontology.ID
	for _, p := range run {
		step := p.Key() - previous.Key()
		if step == 0 {
			dst = binary.AppendUvarint(dst, uint64(p-previous)<<1)
			previous = p
			continue
		}
		diff := int32(p.Value() - first)
		word := uint64(uint32(diff<<1^diff>>31))<<2 | newKey
		if step == 1 {
			dst = binary.AppendUvarint(dst, word)
		} else {
			dst = binary.AppendUvarint(binary.AppendUvarint(dst, word|farKey), uint64(step))
		}
		previous, first = p, p.Value()
	}
	return dst
}

// PackedLen returns the length of a packed run without unpacking it.
func PackedLen(packed []byte) int {
	n, _ := binary.Uvarint(packed)
	return int(n)
}

// Unpack returns the run that Pack wrote.
func Unpack(packed []byte) ([]Pair, error) {
	n, at := binary.Uvarint(packed)
	if at <= 0 || n > uint64(len(packed)) {
		return nil, ErrMalformed
	}
	run := make([]Pair, n)
	var p Pair
	var first ontology.ID
	for i := range run {
		var word uint64
		if word, at = uvarint(packed, at); word&newKey == 0 {
			p += Pair(word >> 1)
		} else {
			step := uint64(1)
			if word&farKey != 0 {
				step, at = uvarint(packed, at)
			}
			zigzag := uint32(word >> 2)
			first += ontology.ID(zigzag>>1 ^ -(zigzag & 1))
			p = Of(p.Key()+ontology.ID(step), first)
		}
		run[i] = p
	}
	if at != len(packed) {
		return nil, ErrMalformed
	}
	return run, nil
}

// uvarint reads at an offset and returns the next, which is past the end if the bytes ran out.
func uvarint(b []byte, at int) (value uint64, next int) {
	for shift := uint(0); at < len(b); shift += 7 {
		c := b[at]
		at++
		value |= uint64(c&0x7f) << (shift & 63)
		if c < 0x80 {
			return value, at
		}
	}
	return 0, len(b) + 1
}
