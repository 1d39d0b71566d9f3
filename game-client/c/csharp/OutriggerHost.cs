using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

namespace Outrigger
{
    /// <summary>
    /// Runs mods until it is disposed. A process has one at a time. All but <see cref="Control"/>,
    /// <see cref="ReadAsset"/> and <see cref="LibraryChanged"/> belongs to the game thread, and never waits.
    /// </summary>
    /// <remarks>
    /// A message is a JSON text, or any object that <see cref="Json.Write(object)"/> takes.
    /// </remarks>
    public sealed class OutriggerHost : IDisposable
    {
        readonly Dictionary<ulong, Action<IReadOnlyList<ModValue>, IReadOnlyList<string>>> asked =
            new Dictionary<ulong, Action<IReadOnlyList<ModValue>, IReadOnlyList<string>>>();
        readonly Utf8Buffer names = new Utf8Buffer();
        readonly Utf8Buffer modIds = new Utf8Buffer();
        readonly Utf8Buffer messages = new Utf8Buffer();
        IntPtr handle;

        /// <summary>Starts the host and, in the background, the sidecar.</summary>
        /// <param name="config">Such as <c>new { contract = "game.proto", mods = new[] { "mods" } }</c>.</param>
        public OutriggerHost(object config = null)
        {
            handle = Native.outrigger_start(messages.OfMessage(config));
            if (handle == IntPtr.Zero) throw Native.LastError();
            // An editor that reloads its scripts would otherwise leave a host that nobody can stop.
            AppDomain.CurrentDomain.DomainUnload += OnExit;
            AppDomain.CurrentDomain.ProcessExit += OnExit;
            Snapshot = new Snapshot(handle, null);
        }

        /// <summary>A mod's call or query that no generated event handles. With no handler, a query is refused.</summary>
        public event Action<Request> Called;

        /// <summary><see cref="Snapshot"/> is a new one.</summary>
        public event Action<Snapshot> SnapshotChanged;

        /// <summary>With <c>pollLogs</c>, a line of a mod's or of the host's.</summary>
        public event Action<LogLine> Logged;

        /// <summary>With <c>pollLibrary</c>, a request for "charts", a "chart" or a "ranking".</summary>
        public event Action<Request> LibraryAsked;

        /// <summary>All that mods contribute, as of the last <see cref="Pump"/>.</summary>
        public Snapshot Snapshot { get; private set; }

        /// <summary>The time now, on the clock of a stage layer's <c>drawnAtMs</c>.</summary>
        public static double NowMs => Native.outrigger_now_ms();

        internal TypedMods TypedMods { get; set; }

        internal IntPtr Handle
        {
            get
            {
                if (handle == IntPtr.Zero) throw new ObjectDisposedException(nameof(OutriggerHost));
                return handle;
            }
        }

        /// <summary>Queues an event. False when the queue is full. A JSON text makes no garbage.</summary>
        public bool Emit(string name, object message = null) =>
            Sent(Native.outrigger_emit(Handle, names.Of(name), messages.OfMessage(message)));

        /// <summary>Queues an event that is the first <paramref name="length"/> bytes of protobuf.</summary>
        public bool EmitBytes(string name, byte[] protobuf, int length)
        {
            return Sent(Native.outrigger_emit_bytes(Handle, names.Of(name), protobuf, CheckLength(protobuf, length)));
        }

        /// <summary>As <see cref="Emit"/>, to one mod.</summary>
        public bool EmitTo(string mod, string name, object message = null) =>
            Sent(Native.outrigger_emit_to(Handle, modIds.Of(mod), names.Of(name), messages.OfMessage(message)));

        /// <summary>Forwards a key press, such as "F3". Only the mod that binds the key receives it.</summary>
        public bool PressKey(string key) => Sent(Native.outrigger_press_key(Handle, names.Of(key)));

        /// <summary>Applies mods' rules to a message now, and returns the whole message after them.</summary>
        public Json Apply(string name, object message) =>
            Json.Parse(Native.Required(Native.outrigger_apply(Handle, names.Of(name), messages.OfMessage(message))));

        /// <summary>
        /// As <see cref="Apply"/> for protobuf, with no garbage. The result replaces the content of
        /// <paramref name="protobuf"/>, which is enlarged if necessary. Returns the result's length.
        /// </summary>
        public int ApplyBytes(string name, ref byte[] protobuf, int length)
        {
            UIntPtr resultLength;
            var result = Native.outrigger_apply_bytes(Handle, names.Of(name), protobuf, CheckLength(protobuf, length), out resultLength);
            if (result == IntPtr.Zero) throw Native.LastError();
            if (protobuf.Length < (int)resultLength) protobuf = new byte[(int)resultLength];
            Marshal.Copy(result, protobuf, 0, (int)resultLength);
            return (int)resultLength;
        }

        /// <summary>Reads the file behind an asset's key, and waits for it. Null if its mod or the sidecar has stopped.</summary>
        public byte[] ReadAsset(string key)
        {
            UIntPtr length;
            var asset = Native.outrigger_asset(Handle, new Utf8Buffer().Of(key), out length);
            if (asset == IntPtr.Zero) return Native.outrigger_was_unavailable() ? (byte[])null : throw Native.LastError();
            var bytes = new byte[(int)length];
            Marshal.Copy(asset, bytes, 0, bytes.Length);
            return bytes;
        }

        /// <summary><see cref="ReadAsset"/> on another thread, for the game thread to await.</summary>
        public Task<byte[]> ReadAssetAsync(string key) => Task.Run(() => ReadAsset(key));

        /// <summary>
        /// Asks mods a hook. A later <see cref="Pump"/> calls <paramref name="onAnswers"/> once, with
        /// the answers that came in time, in load order. With a full queue, it gets none at once.
        /// </summary>
        public void Ask(string name, object message, TimeSpan deadline, Action<IReadOnlyList<ModValue>> onAnswers)
        {
            if (onAnswers == null) throw new ArgumentNullException(nameof(onAnswers));
            Ask(name, message, deadline, (answers, missed) => onAnswers(answers));
        }

        /// <summary>The same, and also reports the ids of the mods that could have answered and did not.</summary>
        public void Ask(string name, object message, TimeSpan deadline, Action<IReadOnlyList<ModValue>, IReadOnlyList<string>> onAnswers)
        {
            if (onAnswers == null) throw new ArgumentNullException(nameof(onAnswers));
            var ticket = Native.outrigger_ask(Handle, names.Of(name), messages.OfMessage(message), ToMilliseconds(deadline));
            if (Sent(ticket != 0)) asked.Add(ticket, onAnswers);
            else onAnswers(new ModValue[0], new string[0]);
        }

        /// <summary>Raises the events, and sends all that the frame has queued. Call it last in each frame.</summary>
        public void Pump()
        {
            var pumped = Handle;
            try
            {
                if (Native.outrigger_revision(pumped) != Snapshot.Revision)
                {
                    Snapshot = new Snapshot(pumped, Snapshot);
                    SnapshotChanged?.Invoke(Snapshot);
                }
                IntPtr message;
                UIntPtr length;
                while ((message = Native.outrigger_poll_bytes(pumped, out length)) != IntPtr.Zero)
                {
                    if (TypedMods?.Raise(message, length) != true) Raise(Json.Parse(Native.Required(Native.outrigger_polled_json(pumped))));
                }
            }
            finally
            {
                Native.outrigger_end_frame(pumped);
            }
        }

        /// <summary>
        /// Calls a method such as "Game/UpdateMod", in protobuf's JSON, and waits for it. The result
        /// <see cref="Json.IsNull"/> if the mod or the sidecar that it needs has stopped.
        /// </summary>
        public Json Control(string method, object request = null)
        {
            var answer = Native.outrigger_control(Handle, new Utf8Buffer().Of(method), new Utf8Buffer().OfMessage(request));
            return Json.Parse(answer == IntPtr.Zero && Native.outrigger_was_unavailable() ? "null" : Native.Required(answer));
        }

        /// <summary><see cref="Control"/> on another thread, for the game thread to await.</summary>
        public Task<Json> ControlAsync(string method, object request = null) => Task.Run(() => Control(method, request));

        /// <summary>With <c>pollLibrary</c>, tells of a change such as <c>new { chartsAdded = ids }</c>.</summary>
        public void LibraryChanged(object change)
        {
            if (!Native.outrigger_library_changed(Handle, new Utf8Buffer().OfMessage(change))) throw Native.LastError();
        }

        /// <summary>Stops the mods, and saves what is unsaved.</summary>
        public void Dispose()
        {
            if (handle == IntPtr.Zero) return;
            AppDomain.CurrentDomain.DomainUnload -= OnExit;
            AppDomain.CurrentDomain.ProcessExit -= OnExit;
            Native.outrigger_stop(handle);
            handle = IntPtr.Zero;
        }

        internal bool Answer(ulong request, object answer) =>
            Sent(Native.outrigger_answer(Handle, request, messages.OfMessage(answer)));

        // The reason may quote a mod's string, which can contain a zero character.
        internal bool Refuse(ulong request, string reason) =>
            Sent(Native.outrigger_refuse(Handle, request, messages.Of(reason?.Replace("\0", "\\0"))));

        void OnExit(object sender, EventArgs unused) => Dispose();

        void Raise(Json message)
        {
            switch ((string)message["kind"])
            {
                case "call":
                    Offer(new Request(this, message), Called);
                    break;
                case "library":
                    Offer(new Request(this, message), LibraryAsked);
                    break;
                case "log":
                    Logged?.Invoke(new LogLine(message));
                    break;
                case "answers":
                    var ticket = (ulong)message["ticket"];
                    var onAnswers = asked[ticket];
                    asked.Remove(ticket);
                    var answers = message["answers"].Items.Select(it => new ModValue((string)it["mod"], it["value"], new string[0]));
                    onAnswers(answers.ToList(), message["missed"].Items.Select(it => (string)it).ToList());
                    break;
            }
        }

        static void Offer(Request request, Action<Request> handlers)
        {
            if (handlers != null) handlers(request);
            else if (request.NeedsAnswer) request.Refuse("the game does not handle " + request.Name);
        }

        static UIntPtr CheckLength(byte[] protobuf, int length)
        {
            if (protobuf == null) throw new ArgumentNullException(nameof(protobuf));
            if (length < 0 || length > protobuf.Length) throw new ArgumentOutOfRangeException(nameof(length));
            return (UIntPtr)length;
        }

        internal static uint ToMilliseconds(TimeSpan deadline) => (uint)Math.Max(0, Math.Min(deadline.TotalMilliseconds, uint.MaxValue));

        internal static bool Sent(bool isSent)
        {
            if (isSent || Native.outrigger_queue_was_full()) return isSent;
            throw Native.LastError();
        }
    }
}
