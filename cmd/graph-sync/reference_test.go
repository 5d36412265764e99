package main

import (
	"cmp"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/urfave/cli/v2"

	"graphsync/internal/config"
	"graphsync/internal/expect"
	"graphsync/sync"
)

var writeReference = flag.Bool("write-reference", false, "rewrite the generated part of docs/reference")

// generatedMark ends the part of a page that is written by hand.
const generatedMark = "<!-- `make docs` writes the rest of this page from the code. -->\n"

func TestManualReferenceIsUpToDate(t *testing.T) {
	for name, generate := range map[string]func(*reference){
		"commands.md": (*reference).commands, "settings.md": (*reference).settings, "json.md": (*reference).results,
	} {
		page, r := readPage(t, "docs/reference/"+name), reference{t: t, comments: map[string]map[string]string{}}
		byHand, _, _ := strings.Cut(page, generatedMark)
		generate(&r)
		if want := byHand + generatedMark + r.String(); *writeReference {
			expect.NoError(t, os.WriteFile(root+"docs/reference/"+name, []byte(want), 0o644))
		} else if page != want {
			t.Errorf("docs/reference/%s is out of date: run make docs (-page +code)\n%s", name, gocmp.Diff(page, want))
		}
	}
}

// reference is the generated part of one page.
type reference struct {
	strings.Builder
	t *testing.T
	// comments holds doc comments by package, and then by Type or Type.Field.
	comments map[string]map[string]string
}

func (r *reference) paragraph(text string) { r.WriteString("\n" + strings.TrimSpace(text) + "\n") }

func (r *reference) table(rows [][]string, header ...string) {
	if len(rows) == 0 {
		return
	}
	r.WriteString("\n| " + strings.Join(header, " | ") + " |\n" + strings.Repeat("|---", len(header)) + "|\n")
	for _, row := range rows {
		r.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
}

func (r *reference) commands() {
	r.paragraph("## Flags of every command")
	r.flags(commonFlags())
	r.paragraph("## The commands")
	for _, command := range newApp(&terminal{}).Commands {
		if len(command.Subcommands) == 0 {
			r.command(command.Name, command)
		}
		for _, sub := range command.Subcommands {
			r.command(command.Name+" "+sub.Name, sub)
		}
	}
}

func (r *reference) command(name string, command *cli.Command) {
	r.paragraph("### " + name)
	r.WriteString("\n    " + strings.TrimSpace("graph-sync "+name+" "+command.ArgsUsage) + "\n")
	r.paragraph(helpText(command.Usage) + " " + helpText(command.Description))
	r.flags(slices.DeleteFunc(command.Flags, func(f cli.Flag) bool { return f.(cli.CategorizableFlag).GetCategory() != "" }))
}

func (r *reference) flags(flags []cli.Flag) {
	var rows [][]string
	for _, each := range flags {
		f := each.(cli.DocGenerationFlag)
		name, usage := "--"+strings.Join(f.Names(), "`, `-"), helpText(strings.ReplaceAll(f.GetUsage(), "`", ""))
		if f.TakesValue() {
			name += " " + strings.Split(f.GetUsage(), "`")[1]
			if value := strings.Trim(f.GetDefaultText(), `"`); value != "" && value != "none" {
				usage += " Default: " + value + "."
			}
		}
		rows = append(rows, []string{"`" + name + "`", usage})
	}
	r.table(rows, "Flag", "Meaning")
}

// helpText makes Markdown sentences of plain help.
func helpText(text string) string {
	return sentence(regexp.MustCompile(`--[a-z-]*|\{.*\}|graph-sync [^.]+|on_change: hold`).ReplaceAllString(text, "`$0`"))
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

func (r *reference) settings() {
	header := []string{"Setting", "Type", "Default", "Meaning"}
	defaults := reflect.ValueOf(config.Defaults())
	general, sections := [][]string{}, []reflect.StructField{}
	for field := range defaults.Type().Fields() {
		if isSection(field.Type) {
			sections = append(sections, field)
		} else {
			general = append(general, r.setting("", defaults, field)...)
		}
	}
	r.paragraph("## General")
	r.table(general, header...)
	for _, field := range sections {
		r.paragraph("## " + field.Tag.Get("yaml"))
		r.paragraph("`" + field.Tag.Get("yaml") + "` " + r.comment(defaults.Type(), field.Name))
		r.table(r.setting("", defaults, field), header...)
	}
}

// isSection is false for the types of other packages, whose keys are explained by hand beside their examples.
func isSection(kind reflect.Type) bool {
	return innermost(kind).PkgPath() == reflect.TypeFor[config.Config]().PkgPath()
}

// setting returns the row of a setting, or the rows of a section.
func (r *reference) setting(prefix string, section reflect.Value, field reflect.StructField) (rows [][]string) {
	key, value := prefix+field.Tag.Get("yaml"), section.FieldByIndex(field.Index)
	switch {
	case field.Tag.Get("yaml") == "-":
		return nil
	case isSection(field.Type):
		if value.Kind() == reflect.Slice {
			value = reflect.Append(value, reflect.Zero(field.Type.Elem())).Index(0)
			if key != "extract" { // it may also be a single item
				key += "[]"
			}
		}
		value = reflect.Indirect(value)
		for inner := range value.Type().Fields() {
			rows = append(rows, r.setting(key+".", value, inner)...)
		}
		return rows
	}
	meaning, standard, _ := strings.Cut(r.comment(section.Type(), field.Name), " Default: ")
	if rest, ok := strings.CutSuffix(meaning, " Required."); ok {
		meaning, standard = rest, "required"
	}
	if meaning == "" || standard != "" && !value.IsZero() {
		r.t.Errorf("%s needs a comment that says why to change it, and gives a default only if the code has none", key)
	}
	if !value.IsZero() || value.Kind() == reflect.Bool {
		standard = "`" + asYAML(value.Interface()) + "`"
	}
	if innermost(field.Type).Kind() == reflect.Struct {
		meaning += " Keys: `" + strings.Join(yamlKeys(innermost(field.Type), ""), "`, `") + "`."
	}
	return [][]string{{"`" + key + "`", r.typeName(field.Type, nil), cmp.Or(strings.TrimSuffix(standard, "."), "none"), predicate(meaning)}}
}

func yamlKeys(kind reflect.Type, prefix string) (keys []string) {
	for field := range kind.Fields() {
		key, inner := prefix+field.Tag.Get("yaml"), innermost(field.Type)
		if inner.Kind() == reflect.Struct && inner != kind {
			keys = append(keys, yamlKeys(inner, key+map[reflect.Kind]string{reflect.Slice: "[]", reflect.Map: ".NAME"}[field.Type.Kind()]+".")...)
		} else {
			keys = append(keys, key)
		}
	}
	return keys
}

func asYAML(value any) string {
	switch v := value.(type) {
	case []string:
		return "[" + strings.Join(v, ", ") + "]"
	case time.Duration:
		if day := 24 * time.Hour; v%day == 0 {
			return fmt.Sprintf("%dd", v/day)
		}
		return strings.Replace(v.String(), "m0s", "m", 1)
	}
	return fmt.Sprint(value)
}

func (r *reference) results() {
	var linked, pending []reflect.Type
	link := func(kind reflect.Type) string {
		if !slices.Contains(linked, kind) {
			linked, pending = append(linked, kind), append(pending, kind)
		}
		return fmt.Sprintf("[%s](#%s)", objectName(kind), strings.ToLower(objectName(kind)))
	}
	var rows [][]string
	for _, command := range []struct {
		names  string
		result any
	}{
		{"`refresh`, `delete`, `restore`, `resolve`", reportJSON{}}, {"`try`", sync.Trial{}}, {"`status`", sync.Status{}},
		{"`search`", sync.SearchResult{}}, {"`show`", sync.Shown{}}, {"`why`", sync.Explanation{}}, {"`changes`", sync.Changes{}},
		{"`schema`", sync.Schema{}}, {"`eval`", sync.Evaluation{}}, {"`log`", sync.Log{}}, {"`verify`", sync.Verification{}},
		{"`backfill`", sync.Backfilled{}}, {"`dedup`", sync.Deduplicated{}}, {"`gc`", sync.Collected{}}, {"`drop`", sync.Dropped{}},
		{"`init`", written{}}, {"`init FILE`, if settings exist", suggested{}}, {"`db`", sync.Server{}}, {"any that fails with no result", failure{}},
	} {
		rows = append(rows, []string{command.names, link(reflect.TypeOf(command.result))})
	}
	r.paragraph("## Objects")
	r.table(rows, "Command", "Prints")
	for len(pending) > 0 {
		kind := pending[0]
		pending = pending[1:]
		r.paragraph("### " + objectName(kind))
		r.paragraph(predicate(r.comment(kind, "")))
		r.paragraph(r.fields(kind, link))
	}
}

// fields lists an object's fields. Neighbours that have the same type and no comment share a line.
func (r *reference) fields(kind reflect.Type, link func(reflect.Type) string) string {
	var lines []string
	for field := range kind.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous {
			lines = append(lines, "- All fields of "+link(field.Type)+".")
			continue
		}
		if !field.IsExported() || name == "-" || name == "version" {
			continue
		}
		if name = "`" + name + "`"; options != "" {
			name += "?"
		}
		rest := strings.TrimSpace(": " + r.typeName(field.Type, link) + ". " + predicate(r.comment(kind, field.Name)))
		if last := len(lines) - 1; last >= 0 && strings.HasSuffix(lines[last], rest) {
			lines[last] = strings.TrimSuffix(lines[last], rest) + ", " + name + rest
		} else {
			lines = append(lines, "- "+name+rest)
		}
	}
	return strings.Join(lines, "\n")
}

func objectName(kind reflect.Type) string {
	return strings.TrimSuffix(sentence(strings.Replace(kind.Name(), "reportJSON", "RunResult", 1)), ".")
}

// typeName describes a type as YAML or JSON has it. Link names a struct, if it is not nil.
func (r *reference) typeName(kind reflect.Type, link func(reflect.Type) string) string {
	if name, ok := map[string]string{"time.Time": "time", "time.Duration": "duration", "fact.Value": "any value"}[kind.String()]; ok {
		return name
	}
	switch kind.Kind() {
	case reflect.Pointer:
		return r.typeName(kind.Elem(), link)
	case reflect.Slice, reflect.Array:
		return "list of " + r.typeName(kind.Elem(), link)
	case reflect.Map:
		return "map of " + r.typeName(kind.Elem(), link)
	case reflect.Struct:
		if link == nil {
			return "object"
		}
		return link(kind)
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Float64:
		return "number"
	}
	return "integer"
}

func innermost(kind reflect.Type) reflect.Type {
	for kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice || kind.Kind() == reflect.Map {
		kind = kind.Elem()
	}
	return kind
}

// predicate makes a table's entry of a comment that has lost its subject.
func predicate(comment string) string {
	return sentence(regexp.MustCompile(`^(is|are|holds|lists) `).ReplaceAllString(comment, ""))
}

// comment returns the doc comment of a struct or of its field, without the Go name that it starts with.
func (r *reference) comment(kind reflect.Type, field string) string {
	if r.comments[kind.PkgPath()] == nil {
		r.comments[kind.PkgPath()] = r.readComments(root + strings.TrimPrefix(kind.PkgPath(), "graphsync/"))
	}
	words := strings.Fields(r.comments[kind.PkgPath()][strings.TrimSuffix(kind.Name()+"."+field, ".")])
	return strings.TrimPrefix(strings.Join(words, " "), cmp.Or(field, kind.Name())+" ")
}

func (r *reference) readComments(dir string) map[string]string {
	comments := map[string]string{}
	paths, err := filepath.Glob(dir + "/*.go")
	expect.NoError(r.t, err)
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		expect.NoError(r.t, err)
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.TYPE {
				spec := group.Specs[0].(*ast.TypeSpec)
				comments[spec.Name.Name] = group.Doc.Text()
				if object, ok := spec.Type.(*ast.StructType); ok {
					for _, field := range object.Fields.List {
						for _, name := range field.Names {
							comments[spec.Name.Name+"."+name.Name] = field.Doc.Text()
						}
					}
				}
			}
		}
	}
	return comments
}
