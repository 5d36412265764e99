package parse

import (
	"graphsync/fact"
	"graphsync/internal/parse/decode"
)

// FirstFingerprint is the fingerprint that the first release gave a format. Documents
// that it built are known by it, so it must never change.
func (p *Parser) FirstFingerprint(format fact.Format, encoding string) string {
	switch format {
	case fact.Markdown, fact.Plain, fact.CSV, fact.HTML:
		encoding, _ = decode.Name(encoding) // under an unknown one nothing was built
		return fact.Fingerprint("1", encoding, string(format))
	case fact.PDF:
		return fact.Fingerprint("1", p.ocr.Settings(), string(format))
	}
	return fact.Fingerprint("1", string(format))
}
