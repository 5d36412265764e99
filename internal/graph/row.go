package graph

import "iter"

// Row is a list as the driver returns it. Its readers give the zero value for
// null and for any other type, since anyone may have edited the graph. They do
// the same past its end, so the empty Row of a statement that failed can be read beside its error.
type Row []any

func (r Row) at(i int) any {
	if i < len(r) {
		return r[i]
	}
	return nil
}

// Text reads a string.
func (r Row) Text(i int) string { return as[string](r.at(i)) }

// Int reads an integer.
func (r Row) Int(i int) int { return int(as[int64](r.at(i))) }

// Bool reads a boolean.
func (r Row) Bool(i int) bool { return as[bool](r.at(i)) }

// Map reads a map.
func (r Row) Map(i int) Params { return as[Params](r.at(i)) }

// Row reads a list.
func (r Row) Row(i int) Row { return as[[]any](r.at(i)) }

// Texts reads a list of strings.
func (r Row) Texts(i int) []string { return texts(r.at(i)) }

// Rows yields the lists of a list of lists.
func (r Row) Rows() iter.Seq2[int, Row] {
	return func(yield func(int, Row) bool) {
		for i := range r {
			if !yield(i, r.Row(i)) {
				return
			}
		}
	}
}

func as[T string | int64 | float64 | bool | []any | Params](value any) T {
	typed, _ := value.(T)
	return typed
}

func texts(value any) []string {
	var all []string
	for _, item := range as[[]any](value) {
		all = append(all, as[string](item))
	}
	return all
}

// orNull stores nothing for a zero value.
func orNull[T string | int | int64 | bool](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func listOrNull(list []string) any {
	if len(list) == 0 {
		return nil
	}
	return list
}
