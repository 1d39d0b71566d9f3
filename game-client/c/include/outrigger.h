/*
 * Outrigger runs a game's TypeScript mods outside the game. docs/any-engine.md is the manual.
 *
 * Text is UTF-8 and ends with a zero byte. Text that a function returns is the library's, and stays
 * valid until the next call of that function. A function that fails returns NULL, false or 0, and
 * outrigger_last_error says why.
 */

#ifndef OUTRIGGER_H
#define OUTRIGGER_H

/* `make generate` writes this file from src/lib.rs. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * A running host. A handle that has been stopped is refused, as NULL is.
 */
typedef struct OutriggerHost OutriggerHost;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Starts the host and, in the background, the sidecar. A process runs one host at a time.
 *
 * {"contract": FILE, "mods": [DIR], "data": DIR, "runDir": DIR, "sidecar": FILE}
 * Every key is optional, and the manual has more of them.
 */
struct OutriggerHost *outrigger_start(const char *config_json);

/**
 * Stops the mods, saves what is unsaved, and waits for the host's threads and processes.
 */
void outrigger_stop(struct OutriggerHost *host);

/**
 * Why this thread's last failed call failed. Empty when none has; never NULL.
 */
const char *outrigger_last_error(void);

/**
 * Whether that call failed only because the queue to mods was full, which is no mistake of the game's.
 */
bool outrigger_queue_was_full(void);

/**
 * Whether that call failed only because a mod or the sidecar had stopped, which is no mistake of the game's.
 */
bool outrigger_was_unavailable(void);

/**
 * Game thread. Checks an event and queues it, without allocating. A field that is left out is zero.
 */
bool outrigger_emit(struct OutriggerHost *host, const char *name, const char *json);

/**
 * Game thread. As outrigger_emit, and faster: the event is its payload's protobuf encoding.
 */
bool outrigger_emit_bytes(struct OutriggerHost *host,
                          const char *name,
                          const uint8_t *protobuf,
                          size_t length);

/**
 * Game thread. As outrigger_emit, to one mod.
 */
bool outrigger_emit_to(struct OutriggerHost *host,
                       const char *mod_id,
                       const char *name,
                       const char *json);

/**
 * Game thread. As outrigger_emit_bytes, to one mod.
 */
bool outrigger_emit_to_bytes(struct OutriggerHost *host,
                             const char *mod_id,
                             const char *name,
                             const uint8_t *protobuf,
                             size_t length);

/**
 * Game thread. Forwards a key press, such as "F3". Only the mod that binds the key receives it.
 */
bool outrigger_press_key(struct OutriggerHost *host, const char *key);

/**
 * Game thread. Applies mods' rules to a message now, and returns the whole message after them.
 */
const char *outrigger_apply(struct OutriggerHost *host, const char *name, const char *json);

/**
 * Game thread. As outrigger_apply, and faster: the message and the result are protobuf.
 */
const uint8_t *outrigger_apply_bytes(struct OutriggerHost *host,
                                     const char *name,
                                     const uint8_t *protobuf,
                                     size_t length,
                                     size_t *result_length);

/**
 * Game thread. Asks mods a hook, and returns a ticket. outrigger_poll gives its one result when
 * every mod has answered or the deadline has passed.
 */
uint64_t outrigger_ask(struct OutriggerHost *host,
                       const char *name,
                       const char *json,
                       uint32_t deadline_ms);

/**
 * Game thread. As outrigger_ask, with the argument as protobuf.
 */
uint64_t outrigger_ask_bytes(struct OutriggerHost *host,
                             const char *name,
                             const uint8_t *protobuf,
                             size_t length,
                             uint32_t deadline_ms);

/**
 * Game thread. Answers a request from outrigger_poll, in that frame or later. If its mod has stopped
 * since, the answer is discarded. After a failure, the request still waits for its answer.
 */
bool outrigger_answer(struct OutriggerHost *host,
                      uint64_t request,
                      const char *json);

/**
 * Game thread. As outrigger_answer for a mod's query, with the answer as protobuf.
 */
bool outrigger_answer_bytes(struct OutriggerHost *host,
                            uint64_t request,
                            const uint8_t *protobuf,
                            size_t length);

/**
 * Game thread. Refuses a request: the mod's promise is rejected with this reason.
 */
bool outrigger_refuse(struct OutriggerHost *host, uint64_t request, const char *reason);

/**
 * Game thread. Sends the frame's events, hooks and answers. Call it once in every frame.
 */
void outrigger_end_frame(struct OutriggerHost *host);

/**
 * Game thread. The next message, or NULL when there is none or the frame has had its share:
 *
 * {"kind": "call", "mod": ID, "name": NAME, "argument": {...}, "request": N}  N is 0 unless it is a query
 * {"kind": "answers", "ticket": N, "answers": [{"mod": ID, "value": {...}}], "missed": [ID]}
 * {"kind": "log", "mod": ID, "level": LEVEL, "text": TEXT}                    with "pollLogs"
 * {"kind": "library", "name": NAME, "argument": {...}, "request": N}          with "pollLibrary"
 */
const char *outrigger_poll(struct OutriggerHost *host);

/**
 * Game thread. As outrigger_poll, but the message is protobuf, with one of these sets of fields:
 *
 * string name = 1; string mod = 2; uint64 request = 3; bytes argument = 4;
 * uint64 ticket = 5; repeated {string mod = 1; bytes value = 2;} answers = 6; repeated string missed = 7;
 *
 * The fields come in that order, even when they are zero. Any other kind of message has length 0.
 */
const uint8_t *outrigger_poll_bytes(struct OutriggerHost *host,
                                    size_t *length);

/**
 * Game thread. The last polled message as outrigger_poll returns it, valid until the next poll.
 */
const char *outrigger_polled_json(struct OutriggerHost *host);

/**
 * Game thread. All that mods contribute now:
 *
 * {"revision": N, "tabs": {...}, "stage": [{"mod": ID, "drawnAtMs": MS, "shapes": [...]}],
 *  "state": {...}, "declarations": {NAME: [{"mod": ID, "value": {...}}]}}
 */
const char *outrigger_snapshot(struct OutriggerHost *host);

/**
 * Game thread. The snapshot, with {"part": N} in place of each panel, each stage layer, the state
 * and the declarations. A part keeps its number while its content stays, so parse it only once.
 *
 * Its "declared" part is {NAME: [{"mod": ID, "first": N, "count": N, "patchedBy": [ID]}]}: each
 * declaration's value is a part of its own, and each item lists a run of consecutive part numbers.
 */
const char *outrigger_outline(struct OutriggerHost *host);

/**
 * Game thread. A part of the last outline. Its text is valid for as long as that outline's.
 */
const char *outrigger_part(struct OutriggerHost *host, uint64_t number);

/**
 * Game thread. The length in bytes of that part's text, without its terminating zero.
 */
size_t outrigger_part_length(struct OutriggerHost *host, uint64_t number);

/**
 * Game thread. As outrigger_part for the value of one declaration, as protobuf.
 */
const uint8_t *outrigger_part_bytes(struct OutriggerHost *host, uint64_t number, size_t *length);

/**
 * Game thread. The revision of the latest snapshot, from 1: parse one only when this has changed.
 */
uint64_t outrigger_revision(struct OutriggerHost *host);

/**
 * The time now, on the clock of a stage layer's drawnAtMs.
 */
double outrigger_now_ms(void);

/**
 * Any other thread. Calls a unary method of the game's services, such as "Game/UpdateMod", and
 * waits for its answer. Both are in protobuf's JSON. Each thread has its own returned text.
 * "Mods/Install" works too, and returns the last message of its stream.
 */
const char *outrigger_control(struct OutriggerHost *host, const char *method, const char *json);

/**
 * Any other thread. Reads the file behind an asset's key, and waits for it. Each thread has its
 * own returned bytes.
 */
const uint8_t *outrigger_asset(struct OutriggerHost *host, const char *key, size_t *length);

/**
 * Any thread. With "pollLibrary", says which charts have changed, by their ids:
 *
 * {"chartsAdded": [N], "chartsRemoved": [N], "playsAdded": [N], "playsRemoved": [N]}
 */
bool outrigger_library_changed(struct OutriggerHost *host, const char *json);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* OUTRIGGER_H */
