package mail

import (
	"maps"
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
)

func multi(kind string, parts ...string) string {
	return "Content-Type: multipart/" + kind + "; boundary=" + kind + "\n\n--" + kind + "\n" + strings.Join(parts, "\n--"+kind+"\n") + "\n--" + kind + "--\n"
}

func TestHeaders(t *testing.T) {
	data := "From dana Mon Jan  1 10:00:00 2024\r\nReceived: by x\r\nFrom: Zoë <zoe@example.org>\r\nTo: a@example.org,\r\n b@example.org\r\nBcc: c@example.org\r\n" +
		"Date: Mon, 1 Jan 2024 10:00:00 +0100\r\nSubject: =?windows-1252?Q?Recall_=80?= =?utf-8?B?wrU=?=\r\n\r\nBatch ZX-41.\r\n"
	want := "# Recall €µ\n\nFrom: Zoë <zoe@example.org>\nTo: a@example.org, b@example.org\nDate: Mon, 1 Jan 2024 10:00:00 +0100\n\nBatch ZX-41."
	if got, err := Read(t.Context(), []byte(data), "", false); err != nil || got.Title != "Recall €µ" || got.Pages[0].Text != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBodies(t *testing.T) {
	const page = "Content-Type: text/html; charset=utf-8\n\n<meta charset=latin1><p>Zoë may <s>not</s> resell"
	for _, c := range []struct {
		name, rest, encoding, want string
		omitted                    fact.Drops
	}{
		{"quoted-printable", "Content-Type: text/plain; charset=ISO-8859-1\nContent-Transfer-Encoding: Quoted-Printable\n\n50 =B5=\ng", "", "50 µg", nil},
		{"base64", "Content-Transfer-Encoding: base64\n\nNTAg\nwrVn\n", "", "50 µg", nil},
		{"the source's encoding", "\n50 \xb5g", "latin1", "50 µg", nil},
		{"flowed", "Content-Type: text/plain; format=flowed\n\n> a \n> b\nc \nd\n-- \ne", "", "> a b\nc d\n-- \ne", nil},
		{"alternatives", multi("alternative", "\nZoë may not resell", page), "", "Zoë may ~~not~~ resell", nil},
		{"attachments", multi("mixed", multi("related", "\na", "Content-Type: image/png\n\nx"), "Content-Disposition: attachment; filename=a.txt\n\nx",
			"Content-Type: application/pdf\n\nx", "\nb", "Content-Type: application/pgp-signature\n\nx"), "", "a\n\nb", fact.Drops{"unread pictures": 1, "unread attachments": 2}},
	} {
		got, err := Read(t.Context(), []byte("Subject: S\n"+c.rest), c.encoding, false)
		if err != nil || got.Pages[0].Text != "# S\n\n"+c.want || !maps.Equal(got.Omitted, c.omitted) {
			t.Errorf("%s: got %+v, %v", c.name, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	nested := "\na"
	for i := range maxDepth + 1 {
		nested = multi(string(rune('a'+i)), nested)
	}
	for data, want := range map[string]string{
		"Dear Dana,\n\nHello.":         "not a mail",
		"Subject: S\n\n50 \xb5g":       "not valid utf-8",
		"Subject: =?klingon?Q?a?=\n\n": "unknown encoding",
		"Subject: S\n" + strings.TrimSuffix(multi("mixed", "\na"), "--mixed--\n"): "cut off",
		"Subject: S\nContent-Type: multipart/mixed; boundary=b\n\n":               "cut off",
		"Subject: S\n" + multi("encrypted", "\nx"):                                "encrypted",
		"Subject: S\n" + nested:                                                   "nested",
	} {
		if _, err := Read(t.Context(), []byte(data), "", false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", data, err)
		}
	}
}

func FuzzMail(f *testing.F) {
	f.Add([]byte("Subject: =?utf-8?Q?=C3=A9?=\n" + multi("alternative", "Content-Type: text/plain; format=flowed; delsp=yes\n\n> a \nb", "Content-Type: text/html\n\n<p>a")))
	f.Add([]byte("From: a\nContent-Transfer-Encoding: base64\n\nNTAg"))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, _ := Read(t.Context(), data, "", false)
		for _, page := range got.Pages {
			if !utf8.ValidString(got.Title+page.Text) || len(page.Text) > fact.MaxTextBytes {
				t.Fatalf("got %q", page.Text)
			}
		}
	})
}
