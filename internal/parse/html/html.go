// Package html reads the main text and the links of a web page.
package html

import (
	"errors"
	"net/url"
)

// Version changes whenever the same bytes can give another Page.
const Version = "1"

// Page is what a web page says.
type Page struct {
	Title, Text                    string
	Links                          []string
	Canonical, Refresh             string
	NoIndex, NoFollow, HasPassword bool
}

// Read parses a page. With a nil base, links stay relative.
func Read(data []byte, contentType string, base *url.URL) (Page, error) {
	return Page{}, errors.New("HTML is not read yet")
}
