package manifest

import (
	"encoding/binary"
	"math"
	"time"

	"graphsync/fact"
)

// A vector's checkpoint is its cost in tokens and then its numbers, each in four bytes.

// VectorKey is that of what an embedder, given by its fingerprint, makes of an input.
func VectorKey(embedder string, in fact.Input) Key {
	return Key{Stage: Embed, Input: in.Digest(), Fingerprint: embedder}
}

// EncodeVector returns a vector's checkpoint.
func EncodeVector(vector []float32, tokens int) []byte {
	data := binary.LittleEndian.AppendUint32(make([]byte, 0, 4+4*len(vector)), uint32(tokens))
	for _, x := range vector {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	return data
}

// SaveVector stores what an embedder made of an input.
func (s *Store) SaveVector(embedder string, in fact.Input, vector []float32, tokens int, now time.Time) error {
	return s.SaveCheckpoint(VectorKey(embedder, in), EncodeVector(vector, tokens), nil, now)
}

// Vector returns a stored vector of the given size and what it cost, or else nil.
func (s *Store) Vector(embedder string, in fact.Input, dimensions int) (vector []float32, tokens int, err error) {
	data, err := s.Checkpoint(VectorKey(embedder, in))
	if len(data) != 4+4*dimensions {
		return nil, 0, err
	}
	vector = make([]float32, dimensions)
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4+4*i:]))
	}
	return vector, int(binary.LittleEndian.Uint32(data)), nil
}
