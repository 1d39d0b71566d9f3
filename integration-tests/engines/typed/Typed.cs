// Uses the classes that `outrigger bindings` generates for game.proto, and prints what the mod saw.

using System;
using System.Collections;
using System.Linq;
using System.Threading;
using Outrigger;
using TypedContract;

static class Typed
{
    static OutriggerHost host;
    static TypedContract.TypedMods mods;
    static string said;

    static void Main(string[] arguments)
    {
        Console.OutputEncoding = new global::System.Text.UTF8Encoding(false);
        using (host = new OutriggerHost(arguments[0]))
        {
            mods = new TypedContract.TypedMods(host);
            mods.ChatSayCalled += (note, mod) => said = note.Text;
            PumpUntil(() => (bool)host.Snapshot.State["ready"]);
            CheckEveryType();
            CheckNamesAndBarePayloads();
            CheckQueries();
            CheckHookRuleAndContent();
            CheckMistakes();
            CheckGarbage();
        }
    }

    static Sample CreateSample()
    {
        return new Sample
        {
            Scalars =
            {
                ADouble = -1.5e300, AFloat = 0.1f, AInt32 = int.MinValue, AInt64 = -9007199254740991,
                AUint32 = uint.MaxValue, AUint64 = 9007199254740991, ASint32 = int.MinValue, ASint64 = -9007199254740991,
                AFixed32 = uint.MaxValue, AFixed64 = 9007199254740991, ASfixed32 = -2, ASfixed64 = -3,
                ABool = true, AString = "é漢😀", ABytes = new byte[] { 0, 255 }, SteamId = ulong.MaxValue, Hash = long.MinValue,
            },
            Collections =
            {
                Doubles = { 0, 2.5 }, Floats = { 0.5f }, Signed = { -1, 300 }, Unsigned = { 7 }, Flags = { true, false },
                Strings = { "", "b" }, Blobs = { new byte[0], new byte[] { 1 } }, Seasons = { Season.IceAge, Season.Fall },
                Points = { new Point(), new Point { X = 1, Y = -1 } },
                Counts = { { "", 0 }, { "a", 2 } }, Places = { { -5, new Point() } }, Moods = { { true, Season.EarlySpring } },
                Files = { { 9, new byte[] { 3 } } },
            },
            // `Flag` replaces `Name`, which is in the same oneof.
            Nullables = { Zero = 0, Text = "", Blob = new byte[0], Season = Season.EarlySpring, Point = new Point(), Json = "{\"a\":[1]}", Name = "n", Flag = false },
            WellKnown =
            {
                Time = new Timestamp { Seconds = 5, Nanos = 6 },
                Object = new Struct { Fields = { { "a", new Value { ListValue = new ListValue { Values = { new Value { BoolValue = true } } } } } } },
                Values = { new Value { NullValue = 0 }, new Value { StringValue = "s" }, new Value { NumberValue = 1.5 } },
                Zero = 0, Text = "t", Blob = new byte[] { 4 }, Numbers = { 0, 1.5 }, Switches = { { "off", false } }, Empty = new Empty(),
                Mask = new FieldMask { Paths = { "p" } }, Any = new Any { TypeUrl = "u", Value = new byte[] { 8 } },
                Lists = { new ListValue() }, Objects = { { "o", new Struct() } },
            },
            Record = { Grade = RecordGrade.Low, Unpacked = { 1, 200 }, Point = new LegacyPoint { Name = "n" } },
        };
    }

    static void CheckEveryType()
    {
        var full = CreateSample();
        full.Next = new Sample();
        var large = new Sample { Scalars = { AString = new string('é', 20000) } };
        string echoed = null;
        Sample stored = null;
        CallHandler<Sample> onEcho = (sample, mod) =>
        {
            echoed = mod + Dump(sample);
            stored = stored ?? sample.Clone();
        };
        mods.SampleEchoCalled += onEcho;
        // The later ones are decoded into the objects of the first, and must show nothing of it.
        foreach (var sample in new[] { full, new Sample(), large })
        {
            echoed = null;
            mods.EmitSampleSent(sample);
            PumpUntil(() => echoed != null);
            AssertEqual("echo" + Dump(sample), echoed);
        }
        mods.SampleEchoCalled -= onEcho;
        AssertEqual(Dump(full), Dump(stored));
        Console.WriteLine(said);
    }

    static void CheckNamesAndBarePayloads()
    {
        AssertEqual("[1,2,3,\"pi\"]", Say(() => mods.EmitSignal(new Names { Class = 1, Field2nd = 2, Field2nd_ = 3, Kind = NamesKind.Pi })));
        // With no typed handler, a call reaches the host's own event.
        host.Called += call => said = call.Argument.ToString();
        AssertEqual("7", Say(() => mods.EmitNumberSent(new Int32Value { Value = 7 })));
        AssertEqual("[]", Say(() => mods.EmitListSent(new ListValue())));
        mods.ValueEchoCalled += (value, mod) => said = value.StructValue.Fields["a"].StringValue;
        AssertEqual("b", Say(() => mods.EmitObjectSent(new Struct { Fields = { { "a", new Value { StringValue = "b" } } } })));
    }

    static void CheckQueries()
    {
        Query<Price>? waiting = null;
        QueryHandler<Item, Price> onQuery = (item, query) =>
        {
            if (item.Id == "kale") waiting = query;
            else query.Refuse("no " + item.Id);
        };
        CallHandler<Price> onReport = (price, mod) => said = price.Coins.ToString();
        mods.ShopPriceCalled += onQuery;
        mods.ShopReportCalled += onReport;
        mods.EmitItemShownTo("echo", new Item { Id = "kale" });
        PumpUntil(() => waiting != null);
        AssertEqual("echo", waiting.Value.Mod);
        AssertEqual("12", Say(() => waiting.Value.Answer(new Price { Coins = 12 })));
        mods.EmitItemShownTo("absent", new Item { Id = "plum" });
        AssertContains("no pear", Say(() => mods.EmitItemShown(new Item { Id = "pear" })));
        mods.ShopPriceCalled -= onQuery;
        mods.ShopReportCalled -= onReport;
    }

    static void CheckHookRuleAndContent()
    {
        Action<HookResult<Price>> onResult = result => said = Dump(result.Answers.Select(it => it.Mod + it.Value.Coins)) + Dump(result.Missed);
        AssertEqual("[echo8][]", Say(() => mods.AskShopHaggle(new Item { Id = "axe", Damage = 4 }, TimeSpan.FromMinutes(1), onResult)));

        var hit = mods.ApplyDamageTaken(new Hit { Kind = "fire", Amount = 10, Tags = { "t" }, Weight = 2 });
        var expected = new Hit { Kind = "fire", Amount = 20, Critical = true, Season = Season.IceAge, Label = "burnt", Bonus = -4, Tags = { "t" }, Weight = 2 };
        AssertEqual(Dump(expected), Dump(hit));
        hit.Kind = "ice";
        mods.ApplyDamageTaken(hit);
        AssertEqual("0 False", hit.Amount + " " + hit.Critical);

        var items = mods.GetItemsRegister().Select(it => it.Mod + ":" + it.Value.Id + it.Value.Damage + Dump(it.PatchedBy));
        AssertEqual("[:dagger5[echo],echo:axe7[]]", Dump(items));
        AssertEqual("[]", Dump(mods.GetType_()));
    }

    static void CheckMistakes()
    {
        AssertThrows("amount: must be from 0 to 9999", () => mods.ApplyDamageTaken(new Hit { Amount = -1 }));
        AssertThrows("one of its named values", () => mods.ApplyDamageTaken(new Hit { Season = (Season)9 }));
        AssertThrows("message", () => mods.EmitSampleSent(null));
        var cycle = new Sample();
        cycle.Next = cycle;
        AssertThrows("contains itself", () => mods.EmitSampleSent(cycle));
        AssertThrows("already has", () => new TypedContract.TypedMods(host));
    }

    static void CheckGarbage()
    {
        var sample = CreateSample();
        var hit = new Hit { Kind = "fire" };
        var item = new Item { Id = "kale" };
        var price = new Price();
        var pendingCount = 0;
        mods.SampleEchoCalled += (echoed, mod) => pendingCount--;
        mods.ShopPriceCalled += (argument, query) => query.Answer(price);
        mods.ShopReportCalled += (reported, mod) => pendingCount--;
        Action<HookResult<Price>> onResult = result => pendingCount -= result.Answers.Count;
        var initialBytes = GC.GetAllocatedBytesForCurrentThread();
        said = new string('x', 10);
        if (GC.GetAllocatedBytesForCurrentThread() == initialBytes) throw new Exception("the allocation counter misses a small object");
        // The first rounds fill the pools, and a new snapshot is not a steady frame.
        for (int round = 0, steadyCount = 0; steadyCount < 20; round++)
        {
            var snapshot = host.Snapshot;
            var bytesBefore = GC.GetAllocatedBytesForCurrentThread();
            pendingCount = 3;
            mods.EmitSampleSent(sample);
            mods.EmitItemShownTo("echo", item);
            mods.AskShopHaggle(item, TimeSpan.FromMinutes(1), onResult);
            mods.ApplyDamageTaken(hit);
            foreach (var entry in mods.GetItemsRegister()) price.Coins = entry.Value.Damage;
            for (host.Pump(); pendingCount > 0; host.Pump()) Thread.Sleep(1);
            var garbageBytes = GC.GetAllocatedBytesForCurrentThread() - bytesBefore;
            if (round < 3 || snapshot != host.Snapshot) continue;
            AssertEqual("0 bytes of garbage", garbageBytes + " bytes of garbage");
            steadyCount++;
        }
    }

    // Reflection is independent of the generated encoders.
    static string Dump(object value)
    {
        if (value == null) return "null";
        if (value is string || value is Enum || value.GetType().IsPrimitive) return value.ToString();
        if (value is IEnumerable) return "[" + string.Join(",", ((IEnumerable)value).Cast<object>().Select(Dump)) + "]";
        var fields = value.GetType().GetFields().Select(it => it.Name + "=" + Dump(it.GetValue(value)));
        var properties = value.GetType().GetProperties().Select(it => it.Name + "=" + Dump(it.GetValue(value)));
        return "{" + string.Join(" ", fields.Concat(properties)) + "}";
    }

    static string Say(Action send)
    {
        said = null;
        send();
        PumpUntil(() => said != null);
        return said;
    }

    static void PumpUntil(Func<bool> condition)
    {
        for (host.Pump(); !condition(); host.Pump()) Thread.Sleep(1);
    }

    static void AssertEqual(string expected, string actual)
    {
        if (actual != expected) throw new Exception("expected " + expected + ", got " + actual);
    }

    static void AssertContains(string expected, string actual)
    {
        if (!actual.Contains(expected)) throw new Exception("expected " + expected + " in " + actual);
    }

    static void AssertThrows(string expected, Action action)
    {
        try
        {
            action();
        }
        catch (Exception error)
        {
            AssertContains(expected, error.Message);
            return;
        }
        throw new Exception("expected the error " + expected);
    }
}
