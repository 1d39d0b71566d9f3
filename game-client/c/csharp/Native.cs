using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Outrigger
{
    /// <summary>The functions of outrigger.h.</summary>
    static class Native
    {
        const string Library = "outrigger";
        const UnmanagedType Bool = UnmanagedType.U1;

#if NET6_0_OR_GREATER
        // Godot loads a game's assembly from memory, so .NET has no directory of it to search, and
        // dlopen does not search the executable's. This event is raised only after the default search has failed.
        static Native()
        {
            var context = System.Runtime.Loader.AssemblyLoadContext.GetLoadContext(typeof(Native).Assembly);
            context.ResolvingUnmanagedDll += (assembly, name) => name == Library ? LoadLibrary() : IntPtr.Zero;
        }

        static IntPtr LoadLibrary()
        {
            var named = Environment.GetEnvironmentVariable("OUTRIGGER_LIBRARY");
            if (!string.IsNullOrEmpty(named)) return NativeLibrary.Load(named);
            var fileName = OperatingSystem.IsWindows() ? "outrigger.dll" : "liboutrigger.so";
            var directories = new[] { System.IO.Path.GetDirectoryName(Environment.ProcessPath), AppContext.BaseDirectory };
            foreach (var directory in directories)
            {
                if (string.IsNullOrEmpty(directory)) continue;
                var path = System.IO.Path.Combine(directory, fileName);
                if (System.IO.File.Exists(path)) return NativeLibrary.Load(path);
            }
            return IntPtr.Zero;
        }
#endif

        [DllImport(Library)] public static extern IntPtr outrigger_start(byte[] config_json);
        [DllImport(Library)] public static extern void outrigger_stop(IntPtr host);
        [DllImport(Library)] public static extern IntPtr outrigger_last_error();
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_queue_was_full();
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_was_unavailable();
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_emit(IntPtr host, byte[] name, byte[] json);
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_emit_bytes(IntPtr host, byte[] name, byte[] protobuf, UIntPtr length);
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_emit_to(IntPtr host, byte[] mod_id, byte[] name, byte[] json);
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_emit_to_bytes(IntPtr host, byte[] mod_id, byte[] name, byte[] protobuf, UIntPtr length);
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_press_key(IntPtr host, byte[] key);
        [DllImport(Library)] public static extern IntPtr outrigger_apply(IntPtr host, byte[] name, byte[] json);
        [DllImport(Library)] public static extern IntPtr outrigger_apply_bytes(IntPtr host, byte[] name, byte[] protobuf, UIntPtr length, out UIntPtr result_length);
        [DllImport(Library)] public static extern ulong outrigger_ask(IntPtr host, byte[] name, byte[] json, uint deadline_ms);
        [DllImport(Library)] public static extern ulong outrigger_ask_bytes(IntPtr host, byte[] name, byte[] protobuf, UIntPtr length, uint deadline_ms);
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_answer(IntPtr host, ulong request, byte[] json);
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_answer_bytes(IntPtr host, ulong request, byte[] protobuf, UIntPtr length);
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_refuse(IntPtr host, ulong request, byte[] reason);
        [DllImport(Library)] public static extern void outrigger_end_frame(IntPtr host);
        [DllImport(Library)] public static extern IntPtr outrigger_poll(IntPtr host);
        [DllImport(Library)] public static extern IntPtr outrigger_poll_bytes(IntPtr host, out UIntPtr length);
        [DllImport(Library)] public static extern IntPtr outrigger_polled_json(IntPtr host);
        [DllImport(Library)] public static extern IntPtr outrigger_snapshot(IntPtr host);
        [DllImport(Library)] public static extern IntPtr outrigger_outline(IntPtr host);
        [DllImport(Library)] public static extern IntPtr outrigger_part(IntPtr host, ulong number);
        [DllImport(Library)] public static extern UIntPtr outrigger_part_length(IntPtr host, ulong number);
        [DllImport(Library)] public static extern IntPtr outrigger_part_bytes(IntPtr host, ulong number, out UIntPtr length);
        [DllImport(Library)] public static extern ulong outrigger_revision(IntPtr host);
        [DllImport(Library)] public static extern double outrigger_now_ms();
        [DllImport(Library)] public static extern IntPtr outrigger_control(IntPtr host, byte[] method, byte[] json);
        [DllImport(Library)] public static extern IntPtr outrigger_asset(IntPtr host, byte[] key, out UIntPtr length);
        [DllImport(Library)] [return: MarshalAs(Bool)] public static extern bool outrigger_library_changed(IntPtr host, byte[] json);

        public static string Text(IntPtr text) => Marshal.PtrToStringUTF8(text);

        public static string Required(IntPtr text) => Text(text) ?? throw LastError();

        public static OutriggerException LastError() => new OutriggerException(Text(outrigger_last_error()));
    }

    /// <summary>Turns one text after another into what C takes, in the same memory.</summary>
    sealed class Utf8Buffer
    {
        byte[] bytes = new byte[256];

        public byte[] OfMessage(object message) => Of(message == null ? "{}" : message as string ?? Json.Write(message));

        public byte[] Of(string text)
        {
            if (text == null) throw new ArgumentNullException(nameof(text));
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("C would cut the text at its zero character");
            var room = Encoding.UTF8.GetMaxByteCount(text.Length) + 1;
            if (bytes.Length < room) bytes = new byte[room];
            bytes[Encoding.UTF8.GetBytes(text, 0, text.Length, bytes, 0)] = 0;
            return bytes;
        }
    }
}
