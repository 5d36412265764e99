package web

// Validators returns the ETag and the Last-Modified that an entry's memo holds.
func Validators(text string) (etag, modified string) {
	m, _ := decodeMemo(text)
	return m.Self.ETag, m.Self.Modified
}
