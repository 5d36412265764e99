package records

import (
	"encoding/binary"

	"graphsync/internal/frontmatter"
)

// pack appends a value in the form in which a Reading keeps it, which takes a quarter of the memory of a tree.
func pack(out []byte, v *value) []byte {
	for _, n := range [...]int{int(v.kind), int(v.first), int(v.last - v.first), int(v.at), len(v.children), len(v.key), len(v.text)} {
		out = binary.AppendUvarint(out, uint64(uint32(n)))
	}
	out = append(append(out, v.key...), v.text...)
	for i := range v.children {
		out = pack(out, &v.children[i])
	}
	return out
}

func unpack(packed string) *value {
	u, v := unpacker{rest: packed}, &value{}
	u.read(v)
	return v
}

type unpacker struct {
	rest  string
	count int32
}

func (u *unpacker) read(v *value) {
	u.count++
	v.order, v.kind, v.first = u.count, frontmatter.Kind(u.number()), u.number()
	v.last, v.at = v.first+u.number(), u.number()
	children, key, text := u.number(), u.number(), u.number()
	v.key, v.text, u.rest = u.rest[:key], u.rest[key:key+text], u.rest[key+text:]
	if children > 0 {
		v.children = make([]value, children)
	}
	for i := range v.children {
		u.read(&v.children[i])
	}
}

// number is binary.Uvarint for a string.
func (u *unpacker) number() (n int32) {
	for i := 0; ; i++ {
		if n |= int32(u.rest[i]&0x7f) << (7 * i); u.rest[i] < 0x80 {
			u.rest = u.rest[i+1:]
			return n
		}
	}
}
