package local

// RealPath returns the absolute place that name leads to, through any symlinks.
// It need not exist.
func (f FileSystem) RealPath(name string) (string, error) {
	path, err := f.Resolve(name)
	if err != nil {
		return "", err
	}
	return followLinks(path)
}
