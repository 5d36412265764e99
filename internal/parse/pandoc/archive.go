package pandoc

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
)

const maxUnpackedBytes = 128 << 20

var errDamaged = errors.New("it is damaged, has a password or copy protection, or is in another format: save a plain copy, or exclude it")

// part is a file in a zip archive.
type part struct {
	name string
	data []byte
}

// unpack returns an archive's files in order. Those whose names are not wanted are left empty.
func unpack(data []byte, wanted func(name string) bool) ([]part, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamaged
	}
	parts, room := make([]part, len(archive.File)), uint64(maxUnpackedBytes)
	for i, file := range archive.File {
		if parts[i].name = file.Name; !wanted(file.Name) {
			continue
		}
		if file.UncompressedSize64 > room { // archive/zip refuses a file that is longer than it says
			return nil, errors.New("more than 128 MiB unpacked: split the file or exclude it")
		}
		room -= file.UncompressedSize64
		content, err := file.Open()
		if err == nil {
			parts[i].data, err = io.ReadAll(content)
		}
		if err != nil {
			return nil, errDamaged
		}
	}
	return parts, nil
}

func pack(parts []part) ([]byte, error) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, p := range parts {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: p.name, Method: zip.Store})
		if err == nil {
			_, err = file.Write(p.data)
		}
		if err != nil {
			return nil, errDamaged
		}
	}
	err := archive.Close()
	return data.Bytes(), err
}

// titleIn returns the first title in an ODT's or an EPUB's metadata, or "".
func titleIn(metadata []byte) string {
	var found struct {
		ODT  string   `xml:"meta>title"`
		EPUB []string `xml:"metadata>title"`
	}
	_ = xml.Unmarshal(metadata, &found) // a document can do without its title
	return append(found.EPUB, found.ODT)[0]
}
