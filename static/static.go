// Package static holds the dashboard's styles and scripts, which are built into the program.
package static

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"strings"
	"time"
)

//go:embed css js lib icon.svg
var files embed.FS

// Serve answers with the file at a path. Browsers ask each time whether it has changed, so an upgrade shows at once.
func Serve(w http.ResponseWriter, r *http.Request, path string) {
	content, err := files.ReadFile(strings.TrimPrefix(path, "/"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, path, time.Time{}, bytes.NewReader(content))
}
