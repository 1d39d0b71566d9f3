using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Outrigger
{
    /// <summary>One mod's declaration, or its answer to a hook.</summary>
    public sealed class ModValue
    {
        // For a declaration: its part, and its value as a generated class, once the game has read that.
        internal ulong PartNumber;
        internal object Decoded;

        internal ModValue(string mod, Json value, IReadOnlyList<string> patchedBy)
        {
            Mod = mod;
            Value = value;
            PatchedBy = patchedBy;
        }

        /// <summary>The mod's id. Empty for an entry of the game's own content.</summary>
        public string Mod { get; }

        /// <summary>The argument of the declaration, or the answer.</summary>
        public Json Value { get; }

        /// <summary>For an entry of content, the mods whose patches changed it, in load order.</summary>
        public IReadOnlyList<string> PatchedBy { get; }
    }

    /// <summary>
    /// All that mods contribute at one instant. A panel, a layer or a declaration that has not
    /// changed is the same object as in the previous snapshot, and each is parsed on first use.
    /// </summary>
    public sealed class Snapshot
    {
        readonly Dictionary<ulong, Json> parts = new Dictionary<ulong, Json>();
        readonly Json stage;
        readonly ulong indexNumber;
        // Each run of declarations, by the number of its first part.
        readonly Dictionary<ulong, ModValue[]> groups = new Dictionary<ulong, ModValue[]>();
        readonly Dictionary<string, Lazy<IReadOnlyList<ModValue>>> declarations =
            new Dictionary<string, Lazy<IReadOnlyList<ModValue>>>();

        // Copies only the parts that `previous` lacks.
        internal Snapshot(IntPtr host, Snapshot previous)
        {
            Func<ulong, Json> getPart = number =>
            {
                Json part;
                if (previous == null || !previous.parts.TryGetValue(number, out part)) part = ReadPart(host, number);
                return parts[number] = part;
            };
            var outline = Json.Parse(Native.Required(Native.outrigger_outline(host)));
            Revision = (ulong)outline["revision"];
            Tabs = outline["tabs"].Filled(getPart);
            State = outline["state"].Filled(getPart);
            stage = outline["stage"].Filled(getPart);
            indexNumber = (ulong)outline["declared"]["part"];
            if (previous?.indexNumber == indexNumber)
            {
                groups = previous.groups;
                declarations = previous.declarations;
                return;
            }
            var index = ReadPart(host, indexNumber).Properties;
            var loose = ReuseGroups(index.Values.SelectMany(it => it.Items), previous);
            foreach (var entry in index)
            {
                var lists = entry.Value.Items.Select(group => ReadGroup(host, group, loose)).ToList();
                declarations[entry.Key] = new Lazy<IReadOnlyList<ModValue>>(() => lists.SelectMany(it => it).ToList());
            }
        }

        /// <summary>Increases with each snapshot.</summary>
        public ulong Revision { get; }

        /// <summary>The mods' <c>tabs</c> and the <c>gameTabs</c>, with every value looked up.</summary>
        public Json Tabs { get; }

        /// <summary>A layer of shapes for each mod that may draw, the last on top.</summary>
        public IReadOnlyList<Json> Stage => stage.Items;

        /// <summary>The <c>mods</c> with their faults, the <c>settings</c> and the <c>sidecar</c>.</summary>
        public Json State { get; }

        /// <summary>The declarations in force under a name such as "enemies.register", in load order.</summary>
        public IReadOnlyList<ModValue> Declared(string name)
        {
            Lazy<IReadOnlyList<ModValue>> list;
            if (declarations.TryGetValue(name, out list)) return list.Value;
            throw new ArgumentException("the contract has no declaration " + name, nameof(name));
        }

        // Takes over the unchanged groups, and returns the entries of the others by part number.
        Dictionary<ulong, ModValue> ReuseGroups(IEnumerable<Json> index, Snapshot previous)
        {
            var loose = new Dictionary<ulong, ModValue>();
            if (previous == null) return loose;
            foreach (var group in index)
            {
                ModValue[] values;
                if (previous.groups.TryGetValue((ulong)group["first"], out values) && values.Length == (int)group["count"])
                    groups[(ulong)group["first"]] = values;
            }
            foreach (var group in previous.groups.Where(it => !groups.ContainsKey(it.Key)))
                for (var offset = 0; offset < group.Value.Length; offset++) loose[group.Key + (ulong)offset] = group.Value[offset];
            return loose;
        }

        ModValue[] ReadGroup(IntPtr host, Json group, Dictionary<ulong, ModValue> loose)
        {
            var firstNumber = (ulong)group["first"];
            ModValue[] values;
            if (groups.TryGetValue(firstNumber, out values)) return values;
            values = new ModValue[(int)group["count"]];
            var patchedBy = group["patchedBy"].Items.Select(it => (string)it).ToList();
            for (var offset = 0; offset < values.Length; offset++)
            {
                var number = firstNumber + (ulong)offset;
                if (!loose.TryGetValue(number, out values[offset]))
                    values[offset] = new ModValue((string)group["mod"], ReadPart(host, number), patchedBy) { PartNumber = number };
            }
            return groups[firstNumber] = values;
        }

        static Json ReadPart(IntPtr host, ulong number)
        {
            var text = Native.outrigger_part(host, number);
            if (text == IntPtr.Zero) throw Native.LastError();
            var utf8 = new byte[(int)Native.outrigger_part_length(host, number)];
            Marshal.Copy(text, utf8, 0, utf8.Length);
            return Json.Parse(utf8);
        }
    }
}
