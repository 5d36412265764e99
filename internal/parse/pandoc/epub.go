package pandoc

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// rewriteEPUB turns what the style sheets say of struck, raised and hidden text into markup,
// since pandoc reads no style sheet. It also keeps the chapters outside the reading order.
func rewriteEPUB(data []byte, _ bool) (file rewritten, err error) {
	is := func(name string, extensions ...string) bool {
		return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
	}
	parts, err := unpack(data, func(name string) bool {
		return !is(name, ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ttf", ".otf", ".woff", ".woff2", ".mp3", ".mp4")
	})
	classes := styleSheet{}
	for _, p := range parts {
		if is(p.name, ".css") {
			classes.read(string(p.data))
		}
	}
	for i, p := range parts {
		switch {
		case is(p.name, ".opf"):
			file.title, parts[i].data = titleIn(p.data), bytes.ReplaceAll(p.data, []byte(`linear="no"`), nil)
		case !is(p.name, ".xhtml", ".html", ".htm"):
		case !utf8.Valid(p.data):
			return file, errDamaged
		default:
			parts[i].data = classes.apply(p.data)
		}
	}
	if err == nil {
		file.data, err = pack(parts)
	}
	return file, err
}

// styleSheet gives the declaration that changes the meaning of text, for selectors like ".name" and "tag.name".
type styleSheet map[string]string

// styleComment also matches the marks with which Word and XHTML enclose a style element's rules.
var styleComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)/\*.*?(?:\*/|$)|<!--|-->|<!\[CDATA\[|]]>|\x{feff}`)
})

// read skips the rules within @media and the like, which hold only at times.
func (s styleSheet) read(sheet string) {
	depth := 0
	for rule := range strings.SplitSeq(styleComment().ReplaceAllString(sheet, " "), "}") {
		selectors, block, _ := strings.Cut(rule, "{")
		if depth += strings.Count(rule, "{"); depth == 1 {
			declaration := meaning(block)
			for selector := range strings.SplitSeq(selectors[strings.LastIndex(selectors, ";")+1:], ",") {
				if declaration != "" {
					s[strings.TrimSpace(selector)] = declaration
				}
			}
		}
		depth = max(depth-1, 0)
	}
}

func meaning(declarations string) string {
	declarations = ";" + strings.Join(strings.Fields(strings.ToLower(declarations)), "")
	has := func(text string) bool { return strings.Contains(declarations, text) }
	// LibreOffice raises and lowers text by moving it.
	moved := has(";position:relative") && has(";vertical-align:baseline")
	switch {
	case has(";display:none"):
		return "display:none"
	case has("line-through"):
		return "text-decoration:line-through"
	case has(";vertical-align:super"), moved && has(";top:-"):
		return "vertical-align:super"
	case has(";vertical-align:sub"), moved && has(";top:0."):
		return "vertical-align:sub"
	case has(";font-family:symbol"), has(";font-family:'symbol'"), has(`;font-family:"symbol"`):
		return "font-family:symbol"
	}
	return ""
}

// apply wraps the content of each styled element in a span or div, the only elements whose style pandoc passes on.
func (s styleSheet) apply(chapter []byte) []byte {
	var out bytes.Buffer
	// The rules in a chapter's style elements hold for that chapter alone.
	closers, own, inStyle := map[string][]string{}, styleSheet{}, false
	tokens := html.NewTokenizer(bytes.NewReader(chapter))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		raw := string(tokens.Raw())
		token, wrapper := tokens.Token(), ""
		switch token.Data {
		case "span", "p", "a", "em", "i", "b", "strong", "h1", "h2", "h3", "h4", "h5", "h6", "td", "th", "dt":
			wrapper = "span"
		case "div", "section", "aside", "blockquote", "li", "dd":
			wrapper = "div"
		}
		switch open := closers[token.Data]; {
		case kind == html.SelfClosingTagToken:
			tokens.NextIsNotRawText() // <title/> has no content in XHTML
		case inStyle && kind == html.TextToken:
			own.read(raw)
			raw = "" // or the HTML reader would apply the rules again
		case kind == html.EndTagToken && len(open) > 0:
			raw, closers[token.Data] = open[len(open)-1]+raw, open[:len(open)-1]
		case kind == html.StartTagToken && wrapper != "":
			closer := ""
			if declaration := cmp.Or(own.of(token), s.of(token)); declaration != "" {
				raw, closer = raw+"<"+wrapper+` style="`+declaration+`">`, "</"+wrapper+">"
			}
			closers[token.Data] = append(open, closer)
		}
		out.WriteString(raw)
		inStyle = kind == html.StartTagToken && token.Data == "style"
	}
	return out.Bytes()
}

func (s styleSheet) of(element html.Token) string {
	for _, a := range element.Attr {
		// Pandoc passes on the attributes of a span or a div by itself.
		if own := element.Data != "span" && element.Data != "div"; own && a.Key == "hidden" {
			return "display:none"
		} else if own && a.Key == "style" && meaning(a.Val) != "" {
			return meaning(a.Val)
		}
		for class := range strings.FieldsSeq(a.Val) {
			for _, selector := range []string{element.Data + "." + class, "." + class} {
				if a.Key == "class" && s[selector] != "" {
					return s[selector]
				}
			}
		}
	}
	return ""
}
