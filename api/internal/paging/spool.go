package paging

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"

	"github.com/gyre-rdf/gyre/ontology"
)

const spoolBuffer = 64 << 10

// spool is rows of one width in a file that has no name, so that none outlives
// the process. Push them all, rewind, and pop. The zero spool is empty.
type spool struct {
	rows, width int
	file        *os.File
	out         *bufio.Writer
	in          *bufio.Reader
	scratch     []byte
}

// push adds a row. If it fails to write, so does rewind.
func (s *spool) push(row []ontology.Term) error {
	if s.file == nil {
		file, err := os.CreateTemp("", "gyre-rows-")
		if err != nil {
			return err
		}
		*s = spool{width: len(row), file: file, out: bufio.NewWriterSize(file, spoolBuffer)}
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	record := s.out.AvailableBuffer()
	for _, term := range row {
		record = append(binary.AppendUvarint(record, uint64(len(term))), term...)
	}
	s.rows++
	_, err := s.out.Write(record)
	return err
}

func (s *spool) rewind() error {
	if s.file == nil {
		return nil
	}
	if err := s.out.Flush(); err != nil {
		return err
	}
	s.out, s.in = nil, bufio.NewReaderSize(s.file, spoolBuffer)
	_, err := s.file.Seek(0, io.SeekStart)
	return err
}

func (s *spool) pop() ([]ontology.Term, error) {
	row := make([]ontology.Term, s.width)
	for i := range row {
		length, err := binary.ReadUvarint(s.in)
		if err != nil {
			return nil, err
		}
		s.scratch = append(s.scratch[:0], make([]byte, length)...)
		if _, err := io.ReadFull(s.in, s.scratch); err != nil {
			return nil, err
		}
		row[i] = ontology.Term(s.scratch)
	}
	s.rows--
	return row, nil
}

// close empties the spool.
func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // its rows are not wanted
	}
	*s = spool{}
}
