package manifest

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"

	"graphsync/fact"
)

// A generation's passages are stored as a JSON list. A large generation is stored as JSON Lines
// in Zstandard instead, because each edit of its document stores all of it again.

// PassageDigest identifies a passage with its claims.
type PassageDigest [sha256.Size]byte

func isCompressed(data []byte) bool { return new(zstd.Header).Decode(data) == nil }

// encodePassages also returns the passages' digests, if they are many.
func encodePassages(passages []fact.Passage) (data []byte, digests []PassageDigest, err error) {
	if len(passages) <= fact.ManyPassages {
		data, err = json.Marshal(passages)
		return data, nil, err
	}
	var out, line bytes.Buffer
	compressor, err := zstd.NewWriter(&out, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return nil, nil, err
	}
	encoder := json.NewEncoder(io.MultiWriter(&line, compressor))
	for i := range passages {
		if err := encoder.Encode(&passages[i]); err != nil {
			return nil, nil, err
		}
		digests = append(digests, sha256.Sum256(line.Bytes()))
		line.Reset()
	}
	err = compressor.Close()
	return out.Bytes(), digests, err
}

func decodePassages(data []byte, into *[]fact.Passage) error {
	if !isCompressed(data) {
		return json.Unmarshal(data, into)
	}
	return eachLine(data, func(line []byte) error {
		*into = append(*into, fact.Passage{})
		return json.Unmarshal(line, &(*into)[len(*into)-1])
	})
}

func digestPassages(data []byte) (digests []PassageDigest) {
	err := eachLine(data, func(line []byte) error {
		digests = append(digests, sha256.Sum256(line))
		return nil
	})
	if err != nil {
		return nil
	}
	return digests
}

func eachLine(compressed []byte, visit func(line []byte) error) error {
	decompressor, err := zstd.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return err
	}
	defer decompressor.Close()
	for lines := bufio.NewReader(decompressor); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(line)
		}
		if err != nil {
			return err
		}
	}
}
