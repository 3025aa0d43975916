package web

import (
	"context"
	"net"
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"cradle-gateway/resource"
)

// visitor is who a request comes from.
type visitor struct {
	operator bool
	// signIn is what the store keeps of the visitor's cookie, if that is what made them an operator.
	signIn string
}

// visitorKey is where identify leaves the visitor in a gin.Context.
type visitorKey struct{}

var errSignedOut = resource.Errorf(resource.Unauthenticated, "sign in, or send the admin token as Authorization: Bearer TOKEN")

func (d *Dashboard) identify(c *gin.Context) (v visitor, err error) {
	if d.services.BearsAdminToken(c) {
		v.operator = true
	} else if signIn := d.presentedSignIn(c.Request); signIn != "" {
		if v.operator, err = d.services.Fleet.Store.SignedIn(c.Request.Context(), signIn); v.operator {
			v.signIn = signIn
		}
	}
	c.Set(visitorKey{}, v)
	return v, err
}

// admit identifies a visitor who wants to read, and fails with errSignedOut if they may not.
func (d *Dashboard) admit(c *gin.Context) (visitor, error) {
	v, err := d.identify(c)
	if err == nil && !v.operator && (d.demoCode == "" || !addressedDirectly(c.Request)) {
		return v, errSignedOut
	}
	return v, err
}

// addressedDirectly reports whether the Host is one that no other site can point at this server through DNS.
func addressedDirectly(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	return host == "localhost" || net.ParseIP(host) != nil
}

// stillAdmitted gives the benefit of the doubt while Redis is down, when there is nothing to see either.
func (d *Dashboard) stillAdmitted(ctx context.Context, v visitor) bool {
	if v.signIn == "" {
		return true
	}
	signedIn, err := d.services.Fleet.Store.SignedIn(ctx, v.signIn)
	return signedIn || err != nil
}

// presentedSignIn is the stored form of a request's cookie, or "" if it has none.
func (d *Dashboard) presentedSignIn(r *http.Request) string {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return ""
	}
	return d.signInOf(r, cookie.Value)
}

// signInOf ties a cookie to the Host that it was given on.
func (d *Dashboard) signInOf(r *http.Request, cookie string) string {
	return d.services.Admin.Bind(r.Host + " " + cookie)
}

// cookieName has the port in it, because a browser keeps one jar for all the ports of a host.
func cookieName(r *http.Request) string {
	return "gateway_signin" + (&url.URL{Host: r.Host}).Port()
}

// setCookie removes the cookie if seconds is negative.
func setCookie(c *gin.Context, value string, seconds int) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: cookieName(c.Request), Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// The header needs no trust: a false one only makes the sender's own cookie stricter.
		Secure: c.Request.TLS != nil || c.GetHeader("X-Forwarded-Proto") == "https",
	})
}
