package frontmatter

import "go.yaml.in/yaml/v4"

// ValueOf reads a YAML value from elsewhere as front matter would be read. One past the limits is null.
func ValueOf(n *yaml.Node) Value {
	r := reader{budget: maxWeight}
	if value := r.yamlValue(n, 0); r.budget >= 0 {
		return value
	}
	return Value{}
}
