package web

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"graphsync/fact"
	"graphsync/internal/parse/decode"
)

var (
	errNoSitemap = errors.New("it is not a sitemap in XML, RSS, Atom or text")
	errCutOff    = fmt.Errorf("it is cut off, damaged, or unpacks to more than %d MiB; mend it", fact.MaxFileBytes>>20)
)

// sitemap is one file in any of the formats that sitemaps.org defines.
type sitemap struct {
	pages, children []string
	// feed is set for RSS and Atom, which name only a site's recent pages.
	feed bool
}

func parseSitemap(a answer) (sitemap, error) {
	if a.oversize {
		return sitemap{}, errTooLarge
	}
	data := a.body
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		unpacked, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(unpacked, fact.MaxFileBytes+1))
		}
		if err != nil || len(data) > fact.MaxFileBytes {
			return sitemap{}, errCutOff
		}
	}
	m, err := parseXMLSitemap(data)
	if errors.Is(err, errNoSitemap) {
		return parseTextSitemap(data)
	}
	return m, err
}

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

func parseXMLSitemap(data []byte) (sitemap, error) {
	var root struct {
		XMLName  xml.Name
		Pages    []string   `xml:"url>loc"`
		Children []string   `xml:"sitemap>loc"`
		RSS2     []string   `xml:"channel>item>link"`
		RSS1     []string   `xml:"item>link"`
		Atom     []atomLink `xml:"entry>link"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = charset.NewReaderLabel
	decoder.Strict = false // a bare & in an address is common
	err := decoder.Decode(&root)
	feed := slices.Contains([]string{"rss", "RDF", "feed"}, root.XMLName.Local)
	if !feed && !slices.Contains([]string{"urlset", "sitemapindex"}, root.XMLName.Local) {
		return sitemap{}, errNoSitemap
	}
	if err != nil {
		return sitemap{}, errCutOff
	}
	pages := slices.Concat(root.Pages, root.RSS2, root.RSS1)
	for _, link := range root.Atom {
		// Links with another relation lead to comments, enclosures or an editing service.
		if link.Rel == "" || link.Rel == "alternate" {
			pages = append(pages, link.Href)
		}
	}
	return sitemap{trimmed(pages), trimmed(root.Children), feed}, nil
}

var (
	startsAsAddress = pattern(`(?i)^https?://`)
	hasSecondField  = pattern(`(?i)\t| https?://`)
)

// parseTextSitemap accepts nothing but one full address on each line. Otherwise
// an error page or an empty answer would pass for a site with no pages.
func parseTextSitemap(data []byte) (sitemap, error) {
	text, err := decode.Text(data, "")
	if err != nil || strings.TrimSpace(text) == "" {
		return sitemap{}, fmt.Errorf("%w: it is empty, or not UTF-8; mend it", errNoSitemap)
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line = strings.TrimSpace(line); line != "" && (!startsAsAddress().MatchString(line) || hasSecondField().MatchString(line)) {
			return sitemap{}, fmt.Errorf("%w: line %d is not one full address; mend it, or check the source's headers", errNoSitemap, i+1)
		}
	}
	return sitemap{pages: trimmed(lines)}, nil
}

// trimmed removes the space around each address, and the blank ones.
func trimmed(addresses []string) []string {
	for i := range addresses {
		addresses[i] = strings.TrimSpace(addresses[i])
	}
	return slices.DeleteFunc(addresses, func(address string) bool { return address == "" })
}
