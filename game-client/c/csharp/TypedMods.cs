using System;
using System.Collections.Generic;
using System.Text;
using Outrigger.Protobuf;

namespace Outrigger
{
    /// <summary>The base of the class that <c>outrigger bindings</c> generates. It belongs to the game thread.</summary>
    public abstract class TypedMods
    {
        // The first field of each kind of result of `outrigger_poll_bytes`.
        const int NameField = 1, TicketField = 5;
        // A pool that has grown by this much is discarded, so that no mod can make it retain more.
        const long MaxPoolBytes = 64 << 20;

        struct PendingHook
        {
            public Action<ProtoReader, ObjectFactory, Delegate> ReadAndInvoke;
            public ObjectFactory AnswerFactory;
            public Delegate Callback;
        }

        readonly ProtoWriter writer = new ProtoWriter();
        readonly StringCache strings = new StringCache();
        readonly Utf8Buffer modIds = new Utf8Buffer();
        readonly Dictionary<ulong, PendingHook> pendingHooks = new Dictionary<ulong, PendingHook>();
        // By name: a snapshot's list, and the typed array that was made from it.
        readonly Dictionary<string, KeyValuePair<object, Array>> declarations = new Dictionary<string, KeyValuePair<object, Array>>();
        // For results that the game owns.
        readonly ProtoReader resultReader;
        // Null while a handler uses its objects, so that a nested `Pump` cannot overwrite them.
        ProtoReader idlePollReader;

        /// <summary>Attaches to <paramref name="host"/>, which takes one such object.</summary>
        protected TypedMods(OutriggerHost host)
        {
            if (host == null) throw new ArgumentNullException(nameof(host));
            if (host.TypedMods != null) throw new InvalidOperationException("the host already has a " + host.TypedMods + "; share that object");
            resultReader = new ProtoReader(null, strings);
            Host = host;
            host.TypedMods = this;
        }

        /// <summary>The host, whose <see cref="OutriggerHost.Pump"/> raises this object's events and callbacks.</summary>
        public OutriggerHost Host { get; }

        /// <summary>A call that has been polled, and whose argument is not yet decoded.</summary>
        protected struct PolledCall
        {
            internal TypedMods Mods;
            internal ProtoReader Reader;
            internal string Mod;
            internal ulong Request;

            /// <summary>Invokes the handlers of a call. False if there is none.</summary>
            public bool Raise<T>(CallHandler<T> handlers, ObjectFactory factory)
            {
                handlers?.Invoke((T)Reader.ReadMessage(factory), Mod);
                return handlers != null;
            }

            /// <summary>Invokes the handlers of a query. False if there is none.</summary>
            public bool Raise<T, TAnswer>(QueryHandler<T, TAnswer> handlers, ObjectFactory factory) where TAnswer : IMessage
            {
                handlers?.Invoke((T)Reader.ReadMessage(factory), new Query<TAnswer>(Mods, Mod, Request));
                return handlers != null;
            }
        }

        /// <summary>Returns <paramref name="name"/> as a C string.</summary>
        protected static byte[] EncodeName(string name) => Encoding.UTF8.GetBytes(name + "\0");

        /// <summary>Raises the event of the call <paramref name="name"/>. False if it has no handler.</summary>
        protected virtual bool RaiseCall(string name, PolledCall call) => false;

        /// <summary>Queues an event. False when the queue is full.</summary>
        protected bool Emit(byte[] name, IMessage message)
        {
            writer.Encode(message);
            return OutriggerHost.Sent(Native.outrigger_emit_bytes(Host.Handle, name, writer.Bytes, (UIntPtr)writer.Length));
        }

        /// <summary>Queues an event for one mod. False when the queue is full.</summary>
        protected bool EmitTo(string mod, byte[] name, IMessage message)
        {
            writer.Encode(message);
            return OutriggerHost.Sent(Native.outrigger_emit_to_bytes(Host.Handle, modIds.Of(mod), name, writer.Bytes, (UIntPtr)writer.Length));
        }

        /// <summary>Applies mods' rules, and returns a reader of the whole message after them.</summary>
        protected ProtoReader Apply(byte[] name, IMessage message)
        {
            writer.Encode(message);
            UIntPtr length;
            return LoadResult(Native.outrigger_apply_bytes(Host.Handle, name, writer.Bytes, (UIntPtr)writer.Length, out length), length);
        }

        /// <summary>Asks a hook. With a full queue, <paramref name="onResult"/> is invoked at once, with no answers.</summary>
        protected void Ask<T>(byte[] name, IMessage message, TimeSpan deadline, ObjectFactory answerFactory, Action<HookResult<T>> onResult)
        {
            if (onResult == null) throw new ArgumentNullException(nameof(onResult));
            writer.Encode(message);
            var ticket = Native.outrigger_ask_bytes(Host.Handle, name, writer.Bytes, (UIntPtr)writer.Length, OutriggerHost.ToMilliseconds(deadline));
            if (!OutriggerHost.Sent(ticket != 0)) onResult(new HookResult<T>());
            else pendingHooks.Add(ticket, new PendingHook { ReadAndInvoke = HookResult<T>.ReadAndInvoke, AnswerFactory = answerFactory, Callback = onResult });
        }

        /// <summary>Returns the declarations of the host's snapshot. Each is decoded once.</summary>
        protected ModValue<T>[] GetDeclarations<T>(string name, ObjectFactory factory)
        {
            var source = Host.Snapshot.Declared(name);
            KeyValuePair<object, Array> cached;
            if (declarations.TryGetValue(name, out cached) && cached.Key == source) return (ModValue<T>[])cached.Value;
            var values = new ModValue<T>[source.Count];
            for (var index = 0; index < values.Length; index++)
            {
                var declaration = source[index];
                UIntPtr length;
                if (declaration.Decoded == null)
                    declaration.Decoded = LoadResult(Native.outrigger_part_bytes(Host.Handle, declaration.PartNumber, out length), length).ReadRest(factory);
                values[index] = new ModValue<T>(declaration.Mod, (T)declaration.Decoded, declaration.PatchedBy);
            }
            declarations[name] = new KeyValuePair<object, Array>(source, values);
            return values;
        }

        internal bool Answer(ulong request, IMessage answer)
        {
            writer.Encode(answer);
            return OutriggerHost.Sent(Native.outrigger_answer_bytes(Host.Handle, request, writer.Bytes, (UIntPtr)writer.Length));
        }

        /// <summary>Dispatches a result of <c>outrigger_poll_bytes</c>. False if no typed handler takes it.</summary>
        internal bool Raise(IntPtr polled, UIntPtr length)
        {
            var reader = idlePollReader ?? new ProtoReader(new ObjectPool(), strings);
            idlePollReader = null;
            try
            {
                reader.Load(polled, length);
                var firstField = reader.ReadFieldNumber();
                return firstField == NameField ? DispatchCall(reader) : firstField == TicketField && DispatchHookResult(reader);
            }
            finally
            {
                if (reader.AllocatedBytes < MaxPoolBytes) idlePollReader = reader;
            }
        }

        bool DispatchCall(ProtoReader reader)
        {
            var name = reader.ReadString();
            var call = new PolledCall { Mods = this, Reader = reader };
            reader.ReadFieldNumber();
            call.Mod = reader.ReadString();
            reader.ReadFieldNumber();
            call.Request = reader.ReadUInt64();
            reader.ReadFieldNumber();
            return RaiseCall(name, call);
        }

        bool DispatchHookResult(ProtoReader reader)
        {
            PendingHook hook;
            if (!pendingHooks.Remove(reader.ReadUInt64(), out hook)) return false;
            hook.ReadAndInvoke(reader, hook.AnswerFactory, hook.Callback);
            return true;
        }

        ProtoReader LoadResult(IntPtr result, UIntPtr length)
        {
            if (result == IntPtr.Zero) throw Native.LastError();
            resultReader.Load(result, length);
            return resultReader;
        }
    }
}
