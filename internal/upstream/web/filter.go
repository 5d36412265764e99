package web

import "path"

// onlyExcludes reports whether the filter takes whatever it does not name.
func (s *Site) onlyExcludes() bool { return s.filter.Takes(madeUp) }

// takes applies the filter, whose patterns match a path with or without its query.
func (s *Site) takes(name string) bool {
	whole, file := s.filter.Takes(name), s.filter.Takes(fileOf(name))
	if whole == file {
		return whole
	}
	return !s.onlyExcludes()
}

// wants reports whether an address is taken or is needed for its links: with
// include: ["**/*.pdf"], pages are the way to the files.
func (s *Site) wants(name string) bool {
	if s.takes(name) {
		return true
	}
	folder := path.Dir(fileOf(name))
	return !isFile(name) && !s.onlyExcludes() && (folder == "." || s.filter.Enters(folder))
}
