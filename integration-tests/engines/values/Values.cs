// Sends C# values to a mod that echoes them, and checks what comes back.

using System;
using System.Collections.Generic;
using System.Dynamic;
using System.Linq;
using System.Threading;
using Outrigger;

enum Stat { HP, MaxHP, IRON_ORE }

// As in Unity: private fields, public properties, and computed properties.
struct Vector2Int
{
    int first, second;
    public int x { get { return first; } set { first = value; } }
    public int y { get { return second; } set { second = value; } }
    public int sqrMagnitude => first * first + second * second;
    public float slope => (float)second / 0;
    public Vector2Int negated => new Vector2Int { x = -x, y = -y };
}

class Unit
{
    readonly int health = 4;
    public int HP => health;
    public bool IsAlive => health > 0;
    public Unit Self => this;
    public string Name { get { throw new InvalidOperationException("not loaded"); } }
}

class BrokenUnit
{
    public int HP { get { throw new InvalidOperationException("not loaded"); } }
}

static class Values
{
    static OutriggerHost host;
    static Json echoed;

    static void Main(string[] arguments)
    {
        using (host = new OutriggerHost(arguments[0]))
        {
            host.Called += call => echoed = call.Argument;
            PumpUntil(() => host.Snapshot.State["mods"].Items.Any(mod => (string)mod["info"]["state"] == "running"));
            CheckNames();
            CheckProperties();
            CheckCommonTypes();
        }
        Console.WriteLine("ok");
    }

    static void CheckNames()
    {
        AssertField("3", "hp", new { HP = 3 });
        AssertField("3", "maxHp", new { MaxHP = 3 });
        AssertField("\"hp\"", "stat", new { Stat = Stat.HP });
        AssertField("\"maxHp\"", "stat", new { Stat = Stat.MaxHP });
        AssertField("{\"ironOre\":2}", "counts", new { Counts = new Dictionary<Stat, int> { { Stat.IRON_ORE, 2 } } });
        AssertField("{\"" + Guid.Empty + "\":2}", "counts", new { Counts = new Dictionary<Guid, int> { { Guid.Empty, 2 } } });
        AssertField("{\"a\":2}", "counts", new { Counts = new SortedList<char, int> { { 'a', 2 } } });
        AssertError("unknown field \"health\"", new { Health = 3 });
        AssertError("dictionary key", new { Counts = new Dictionary<Vector2Int, int> { { new Vector2Int(), 2 } } });
    }

    static void CheckProperties()
    {
        AssertField("{\"x\":3,\"y\":4}", "at", new { At = new Vector2Int { x = 3, y = 4 } });
        AssertField("4", "hp", new Unit());
        AssertError("hp: must be an integer, got an exception: not loaded", new BrokenUnit());
        IDictionary<string, object> expando = new ExpandoObject();
        expando["hp"] = 5;
        AssertField("5", "hp", expando);
        expando["next"] = expando;
        AssertError("contains itself", expando);
    }

    static void CheckCommonTypes()
    {
        AssertEqual("76561197960265731", ((ulong)Echo(new { SteamID = 76561197960265731UL })["steamId"]).ToString());
        AssertField("{\"seconds\":-1,\"nanos\":500000000}", "time", new { Time = DateTimeOffset.FromUnixTimeMilliseconds(-500) });
        AssertField("{\"seconds\":-1,\"nanos\":-500000000}", "cooldown", new { Cooldown = TimeSpan.FromSeconds(-1.5) });
        AssertField("[1,null,{\"a\":true}]", "extra", new { Extra = new object[] { 1, null, new { a = true } } });
        AssertError("speed: must be a finite number, got NaN", new { Speed = double.NaN });
        object chain = new { HP = 7 };
        for (var depth = 0; depth < 98; depth++) chain = new { Next = chain };
        var last = Echo(chain);
        while (!last["next"].IsNull) last = last["next"];
        AssertEqual("7", last["hp"].ToString());
    }

    static Json Echo(object message)
    {
        echoed = null;
        host.Emit("sent", message);
        PumpUntil(() => echoed != null);
        return echoed;
    }

    static void PumpUntil(Func<bool> condition)
    {
        for (host.Pump(); !condition(); host.Pump()) Thread.Sleep(1);
    }

    static void AssertField(string expected, string field, object message) => AssertEqual(expected, Echo(message)[field].ToString());

    static void AssertEqual(string expected, string actual)
    {
        if (actual != expected) throw new Exception("expected " + expected + ", got " + actual);
    }

    static void AssertError(string expected, object message)
    {
        try
        {
            host.Emit("sent", message);
        }
        catch (Exception error) when (error.Message.Contains(expected))
        {
            return;
        }
        throw new Exception("expected the error " + expected);
    }
}
