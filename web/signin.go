package web

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"cradle-gateway/keys"
	"cradle-gateway/web/templates"
)

const signInLength = 7 * 24 * time.Hour

// SignInPath is the demo's link that signs a browser in.
func SignInPath(code string) string { return "/signin?code=" + url.QueryEscape(code) }

func (d *Dashboard) showSignIn(c *gin.Context) error {
	next := localPath(c.Query("next"))
	code, byLink := c.GetQuery("code")
	switch {
	case !byLink || d.demoCode == "":
		return d.signInForm(c, http.StatusOK, next, "")
	case keys.HashToken(d.demoCode).Matches(code):
		return d.signIn(c, next)
	default:
		return d.signInForm(c, http.StatusUnauthorized, next, "That link is not this demo's. Each run prints a new one.")
	}
}

func (d *Dashboard) submitSignIn(c *gin.Context) error {
	form, err := readForm(c)
	if err != nil {
		return err
	}
	next := localPath(form.Get("next"))
	if !d.services.Admin.Matches(strings.TrimSpace(form.Get("token"))) {
		return d.signInForm(c, http.StatusUnauthorized, next, "That is not this gateway's admin token.")
	}
	return d.signIn(c, next)
}

func (d *Dashboard) signInForm(c *gin.Context, status int, next, problem string) error {
	form := templates.SignInForm{Next: next, Problem: problem, Demo: d.demoCode != ""}
	shell := d.shell(c, "Sign in")
	shell.SignInPath = ""
	return d.render(c, status, shell, templates.SignIn(form))
}

func (d *Dashboard) signIn(c *gin.Context, next string) error {
	if err := d.endSignIn(c); err != nil {
		return err
	}
	cookie := rand.Text()
	if err := d.services.Fleet.Store.SignIn(c.Request.Context(), d.signInOf(c.Request, cookie), signInLength); err != nil {
		return err
	}
	setCookie(c, cookie, int(signInLength.Seconds()))
	c.Redirect(http.StatusSeeOther, next)
	return nil
}

func (d *Dashboard) signOut(c *gin.Context) error {
	if err := d.endSignIn(c); err != nil {
		return err
	}
	setCookie(c, "", -1)
	c.Redirect(http.StatusSeeOther, "/")
	return nil
}

func (d *Dashboard) endSignIn(c *gin.Context) error {
	if signIn := d.presentedSignIn(c.Request); signIn != "" {
		return d.services.Fleet.Store.SignOut(c.Request.Context(), signIn)
	}
	return nil
}

// signInFormPath leads to the form, and from there to next.
func signInFormPath(next string) string {
	if next == "/" {
		return "/signin"
	}
	return "/signin?next=" + url.QueryEscape(next)
}

// localPath returns a destination if it is on this site, and otherwise the front page.
// Browsers read a backslash as a slash, and skip the control characters that url.Parse refuses.
func localPath(destination string) string {
	_, err := url.Parse(destination)
	if err != nil || !strings.HasPrefix(destination, "/") || strings.HasPrefix(destination, "//") || strings.ContainsAny(destination, `\#`) {
		return "/"
	}
	return destination
}
