package xlsx

import (
	"strings"

	"graphsync/internal/parse/prose"
)

type comment struct{ ref, text string }

func (r *reader) readPeople(part string) error {
	if part == "" {
		return nil
	}
	list, err := decode[struct {
		People []struct {
			ID   string `xml:"id,attr"`
			Name string `xml:"displayName,attr"`
		} `xml:"person"`
	}](r.archive, part)
	r.people = map[string]string{}
	for _, person := range list.People {
		r.people[person.ID] = person.Name
	}
	return err
}

// readComments prefers a thread to the note that Excel saves in its place for older programs.
func (r *reader) readComments(related relations) (comments []comment, err error) {
	threaded := map[string]bool{}
	add := func(ref, author, text string) {
		const longestName = 200
		if len(author) > longestName {
			author = ""
		}
		comments = append(comments, comment{ref, prose.Comment(author, text)})
	}
	if part := related.first("threadedComment"); part != "" {
		list, err := decode[struct {
			Comments []struct {
				Ref    string `xml:"ref,attr"`
				Person string `xml:"personId,attr"`
				Text   string `xml:"text"`
			} `xml:"threadedComment"`
		}](r.archive, part)
		if err != nil {
			return nil, err
		}
		for _, c := range list.Comments {
			threaded[c.Ref] = true
			add(c.Ref, r.people[c.Person], c.Text)
		}
	}
	part := related.first("comments")
	if part == "" {
		return comments, nil
	}
	list, err := decode[struct {
		Authors []string `xml:"authors>author"`
		Notes   []struct {
			Ref    string   `xml:"ref,attr"`
			Author uint     `xml:"authorId,attr"`
			Text   richText `xml:"text"`
		} `xml:"commentList>comment"`
	}](r.archive, part)
	for _, note := range list.Notes {
		author := ""
		if note.Author < uint(len(list.Authors)) {
			author = list.Authors[note.Author]
		}
		if !threaded[note.Ref] {
			add(note.Ref, author, strings.TrimPrefix(r.marked(note.Text.runs(), font{}), author+":\n")) // Excel starts a note with its author
		}
	}
	return comments, err
}

// addComments gives each cell its comments, and returns those on empty cells. A comment on a hidden cell is hidden with it.
func (r *reader) addComments(s *layout, rows []sheetRow, related relations) (loose []string, err error) {
	comments, err := r.readComments(related)
	onCell := map[*prose.Cell][]string{}
	for _, c := range comments {
		at, ok := parseArea(c.ref)
		if ok && r.leavesOut("hidden comments", s.isHiddenRow(at.top) || s.place(at.left) == s.place(at.left+1)) {
			continue
		}
		if i := rowIndex(rows, at.top); ok && i < len(rows) && rows[i].number == at.top {
			if j, found := rows[i].cellIndex(at.left); found {
				onCell[&rows[i].cells[j]] = append(onCell[&rows[i].cells[j]], c.text)
				continue
			}
		}
		loose = append(loose, c.text)
	}
	for cell, texts := range onCell {
		cell.Comment = strings.Join(texts, " ")
	}
	return loose, err
}
