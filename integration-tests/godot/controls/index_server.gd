extends Node
## Serves an index over HTTP on loopback. While it is throttled, it sends the second half of an
## archive one byte at a time.

const THROTTLED_INTERVAL_MSEC := 100

var is_throttled := true

var _server := TCPServer.new()
var _directory: String
var _next_send_msec := 0
var _requests: Dictionary[StreamPeerTCP, String] = {}
var _unsent_bytes: Dictionary[StreamPeerTCP, PackedByteArray] = {}


## Returns the URL of [param directory].
func start_serving(directory: String) -> String:
	_directory = directory
	_server.listen(0, "127.0.0.1")
	return "http://127.0.0.1:%d" % _server.get_local_port()


func _process(_delta: float) -> void:
	if _server.is_connection_available():
		_requests[_server.take_connection()] = ""
	for peer: StreamPeerTCP in _requests.keys():
		_requests[peer] += peer.get_string(peer.get_available_bytes())
		if _requests[peer].ends_with("\r\n\r\n"):
			_send_response(peer, _requests[peer].get_slice(" ", 1))
			_requests.erase(peer)
	if Time.get_ticks_msec() < _next_send_msec:
		return
	_next_send_msec = Time.get_ticks_msec() + THROTTLED_INTERVAL_MSEC
	for peer in _unsent_bytes:
		var bytes := _unsent_bytes[peer]
		# The last byte waits, so that a slow machine also sees an unfinished download.
		var sent_count := int(bytes.size() > 1) if is_throttled else bytes.size()
		peer.put_data(bytes.slice(0, sent_count))
		_unsent_bytes[peer] = bytes.slice(sent_count)


func _send_response(peer: StreamPeerTCP, path: String) -> void:
	var body := FileAccess.get_file_as_bytes(_directory + path)
	var header := "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n" % body.size()
	var sent_count := body.size() >> 1 if path.ends_with(".zip") else body.size()
	peer.put_data(header.to_ascii_buffer() + body.slice(0, sent_count))
	if sent_count < body.size():
		_unsent_bytes[peer] = body.slice(sent_count)
