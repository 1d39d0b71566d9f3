// Usage: Game CONFIG_JSON
// A game on the C# binding. Its config names quay.proto and the mods beside it, and polls logs.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Threading;
using Outrigger;

static class Game
{
    const string Name = "Skúa \"⚓\" 🐦\\\n\u0001";

    struct Vector
    {
        public float X;
        public Vector Opposite => new Vector { X = -X };
    }

    static void Main(string[] arguments)
    {
        // Half of the world's players write 2,5.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        Thread.CurrentThread.CurrentCulture = culture;
        var odd = new { At = new Vector { X = 0.1f }, Day = DayOfWeek.Monday, Raw = new byte[] { 1 }, Map = new Dictionary<int, bool[]> { { 7, new[] { true } } } };
        Equal("{\"at\":{\"x\":0.1},\"day\":\"monday\",\"raw\":\"AQ==\",\"map\":{\"7\":[true]}}", Json.Write(odd));

        Throws<OutriggerException>("absent.proto", () => new OutriggerHost(new { contract = "absent.proto" }));
        var host = new OutriggerHost(arguments[0]);
        using (host)
        {
            Throws<OutriggerException>("already running", () => new OutriggerHost(arguments[0]));
            Play(host);
        }
        host.Dispose();
        Throws<ObjectDisposedException>("OutriggerHost", host.Pump);
        // This one is left for the end of the process to stop.
        new OutriggerHost(arguments[0]).Pump();
        Console.WriteLine("ok");
    }

    static void Play(OutriggerHost host)
    {
        var logs = new List<string>();
        var running = 0;
        host.Logged += line => logs.Add(line.Mod + " " + line.Level + " " + line.Text);
        host.SnapshotChanged += snapshot => running = snapshot.State["mods"].Items.Count(mod => (string)mod["info"]["state"] == "running");
        Until(host, () => running == 2 && logs.Contains("clerk info the \"clerk\" is in"));
        Equal(40, (int)host.Snapshot.Declared("ships.register").Single().Value["tons"]);
        Throws<ArgumentException>("ships.regster", () => host.Snapshot.Declared("ships.regster"));
        Throws<OutriggerException>("tons", () => host.Emit("ship.docked", new { tons = 1001 }));
        Throws<ArgumentException>("zero", () => host.Emit("ship.docked", "{}\0"));

        var calls = new Queue<Request>();
        host.Called += calls.Enqueue;
        Equal(true, host.Emit("ship.docked", new { Name, Tons = 12 }));
        Until(host, () => calls.Count > 0);
        var query = calls.Dequeue();
        Equal("clerk berth.find True " + Name, $"{query.Mod} {query.Name} {query.NeedsAnswer} {(string)query.Argument["name"]}");
        query.Answer(new { number = 7 });
        Throws<OutriggerException>("no query", () => query.Refuse("too late"));
        Until(host, () => calls.Count > 0);
        Equal(Name + " at 7", (string)calls.Dequeue().Argument["text"]);
        Until(host, () => (string)host.Snapshot.Tabs["tabs"][0]["panels"][0]["metrics"]["fields"][0]["availability"] == "ready");
        var panel = host.Snapshot.Tabs["tabs"][0]["panels"][0];

        IReadOnlyList<ModValue> tolls = null;
        host.Ask("toll.set", new { tons = 10 }, TimeSpan.FromMinutes(1), answers => tolls = answers);
        Until(host, () => tolls != null);
        Equal("clerk 25 second 5", string.Join(" ", tolls.Select(it => it.Mod + " " + (double)it.Value["coins"] * 10)));

        var granted = host.ControlAsync("Game/UpdateMod", new { modId = "clerk", permissions = new { stage = true } });
        Until(host, () => granted.IsCompleted && host.Snapshot.Stage.Count == 1);
        Equal(true, (bool)granted.Result["mods"][0]["permissions"]["stage"]);
        Equal(true, ReferenceEquals(panel, host.Snapshot.Tabs["tabs"][0]["panels"][0]));
        Equal(0.25, (double)host.Snapshot.Stage[0]["shapes"][0]["y"]);

        Equal(true, host.EmitBytes("ship.docked", new byte[] { 0x0a, 1, (byte)'T', 0xff }, 3));
        Until(host, () => calls.Count > 0);
        var late = calls.Dequeue();
        Equal("T", (string)late.Argument["name"]);

        var sloop = host.Snapshot.Declared("ships.register").Single();
        host.Control("Game/UpdateMod", new { modId = "second", enabled = false });
        Until(host, () => running == 1);
        Equal(true, ReferenceEquals(sloop, host.Snapshot.Declared("ships.register").Single()));

        // Nothing that follows from a mod's stopping is an error of the game's.
        host.Control("Game/UpdateMod", new { modId = "clerk", enabled = false });
        Until(host, () => host.Snapshot.Declared("ships.register").Count == 0);
        Equal(true, late.Refuse("no berth for " + Name + "\0"));
        Equal(true, host.Control("Tabs/Act", new { modId = "clerk", id = "go" }).IsNull);
        Equal(40, (int)sloop.Value["tons"]);
        while (host.Emit("tide.moved", "{\"metres\":1.5}")) { }
    }

    static void Until(OutriggerHost host, Func<bool> holds)
    {
        for (var waited = Stopwatch.StartNew(); !holds(); Thread.Sleep(2))
        {
            if (waited.Elapsed.TotalSeconds > 80) throw new TimeoutException(host.Snapshot.State.ToString());
            host.Pump();
        }
    }

    static void Equal<T>(T expected, T found)
    {
        if (!expected.Equals(found)) throw new Exception($"expected {expected}, got {found}");
    }

    static void Throws<T>(string part, Action action) where T : Exception
    {
        try { action(); }
        catch (T error) when (error.Message.Contains(part)) { return; }
        throw new Exception($"expected a {typeof(T).Name} with {part}");
    }
}
