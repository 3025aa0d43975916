// Package session decides every call that is made for one Cradle ID.
//
// A Machine is pure: it reads no clock and does no I/O, so days of faults can be
// replayed from a seed. Its owner repeats four steps, one call at a time:
//
//  1. Tell it what is new in the store (Receive).
//  2. Ask it what to do (Plan).
//  3. Store its State and Changes. A planned call is now a recorded intent.
//  4. Make the call and hand it the reply (Settle), or sleep until it asked to be woken.
//
// Because step 3 comes before step 4, a successor that loads the stored state
// knows of every call that may have been made, counts it, and finds out what
// became of it before it sends anything else.
package session
