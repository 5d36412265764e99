package fact

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Digest is the SHA-256 of data, in hexadecimal.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Fingerprint hashes a list of strings. It includes their lengths, so that
// ("ab", "c") and ("a", "bc") differ.
func Fingerprint(parts ...string) string {
	buffer := make([]byte, 0, 128)
	for _, part := range parts {
		buffer = append(binary.AppendUvarint(buffer, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(buffer)
	return hex.EncodeToString(sum[:16])
}

// folded is NFKC, with case folded and white space collapsed.
func folded(name string) string {
	if isASCII(name) {
		name = strings.ToLower(name)
	} else {
		name = norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name)))
	}
	return strings.Join(strings.Fields(name), " ")
}

// Loose is NFKC without case, diacritics or runs of white space. Use it to search for a name, and never as an
// identity, because different names can have the same loose form. It must not change: a purge stores digests of it.
func Loose(name string) string {
	key := folded(name)
	if isASCII(key) {
		return key
	}
	strip := transform.Chain(norm.NFD, runes.Remove(runes.In(unicode.Mn)), runes.Map(unstroke), norm.NFC)
	loose, _, _ := transform.String(strip, key) // none of these can fail
	return loose
}

// unstroke gives the plain letter for those that NFD does not split into a letter and a mark.
func unstroke(r rune) rune {
	switch r {
	case 'ł':
		return 'l'
	case 'ø':
		return 'o'
	case 'đ':
		return 'd'
	case 'ħ':
		return 'h'
	case 'ı':
		return 'i'
	}
	return r
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] > unicode.MaxASCII {
			return false
		}
	}
	return true
}

// PageLabel is the type of the entity that the rules extractor makes for each document. Its key is the document's id.
const PageLabel = "Page"

// Spellings returns what a person may type for an entity: its key or its title, and for a Page its file's name too.
func Spellings(label, key, title string) []string {
	all := []string{key, cmp.Or(title, key)}
	if file := path.Base(key); label == PageLabel {
		all = append(all, file, strings.TrimSuffix(file, path.Ext(file)))
	}
	return all
}

// EntityID identifies an entity within a collection.
func EntityID(label, key string) string { return Fingerprint(label, key) }

// DocumentID joins a source's name and a path within it.
func DocumentID(source, path string) string { return source + "/" + path }

// SplitID is the inverse of DocumentID.
func SplitID(id string) (source, path string) {
	source, path, _ = strings.Cut(id, "/")
	return source, path
}

// SourceIDs returns the id of each passage, in order. An id is the document's id
// and a hash of the text, with a number added if the same text came earlier.
func SourceIDs(document string, passages []Passage) []string {
	ids := make([]string, len(passages))
	repeats := make(map[string]int, len(passages))
	for i, p := range passages {
		id := document + "#" + Digest([]byte(p.Text))[:16]
		if repeats[id]++; repeats[id] > 1 {
			id += "-" + strconv.Itoa(repeats[id])
		}
		ids[i] = id
	}
	return ids
}

// DocumentOf returns the document that a source id belongs to.
func DocumentOf(sourceID string) string {
	return sourceID[:max(0, strings.LastIndexByte(sourceID, '#'))]
}

// KeptVersionID is the id under which a version of a document stays when a new one takes its place.
func KeptVersionID(id, sha256 string) string { return id + "@" + sha256[:min(8, len(sha256))] }

var keptVersion = regexp.MustCompile(`(@[0-9a-f]{8})+$`)

// OriginalID takes back KeptVersionID. It returns any other id as it is.
func OriginalID(id string) string {
	if !strings.Contains(id, "@") {
		return id
	}
	return keptVersion.ReplaceAllString(id, "")
}
