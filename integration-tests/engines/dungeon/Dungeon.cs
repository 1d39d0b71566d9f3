// Usage: Game CONFIG_JSON
// Content, assets, rules, keys and events for one mod, through the C# binding.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Text;
using System.Threading;
using Outrigger;

static class Dungeon
{
    static void Main(string[] arguments)
    {
        using (var host = new OutriggerHost(arguments[0]))
        {
            var said = new List<string>();
            host.Called += call => said.Add((string)call.Argument["text"]);
            PumpUntil(host, () => (bool)host.Snapshot.State["ready"]);

            var items = host.Snapshot.Declared("items.register");
            AssertEqual(" smith 4", $"{items[0].Mod} {items[0].PatchedBy.Single()} {(int)items[0].Value["damage"]}");
            AssertEqual("axe", Encoding.UTF8.GetString(host.ReadAssetAsync((string)items[1].Value["icon"]).Result));
            AssertEqual(true, host.ReadAsset("pack/0.txt") == null);

            AssertEqual(20, (int)host.Apply("damage.taken", new { kind = "fire", amount = 10 })["amount"]);
            // Field 2, a double.
            var protobuf = new byte[] { 0x11 }.Concat(BitConverter.GetBytes(1.5)).ToArray();
            AssertEqual(9, host.ApplyBytes("damage.taken", ref protobuf, protobuf.Length));
            AssertEqual(3.0, BitConverter.ToDouble(protobuf, 1));

            host.EmitTo("pack", "command.typed", new { text = "other" });
            host.EmitTo("smith", "command.typed", new { text = "own" });
            host.PressKey("f3");
            PumpUntil(host, () => said.Count == 2);
            AssertEqual("own forge", string.Join(" ", said));

            host.Control("Game/UpdateMod", new { modId = "smith", enabled = false });
            PumpUntil(host, () => (int)host.Snapshot.Declared("items.register")[0].Value["damage"] == 3);
            AssertEqual(true, ReferenceEquals(items[1], host.Snapshot.Declared("items.register")[1]));
        }
        Console.WriteLine("ok");
    }

    static void PumpUntil(OutriggerHost host, Func<bool> condition)
    {
        var stopwatch = Stopwatch.StartNew();
        for (host.Pump(); !condition(); host.Pump())
        {
            if (stopwatch.Elapsed.TotalSeconds > 80) throw new TimeoutException(host.Snapshot.State.ToString());
            Thread.Sleep(2);
        }
    }

    static void AssertEqual<T>(T expected, T actual)
    {
        if (!expected.Equals(actual)) throw new Exception($"expected {expected}, got {actual}");
    }
}
