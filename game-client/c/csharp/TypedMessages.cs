using System;
using System.Collections.Generic;
using Outrigger.Protobuf;

namespace Outrigger
{
    /// <summary>A message class that <c>outrigger bindings</c> generated.</summary>
    public interface IMessage
    {
        /// <summary>Encodes the fields.</summary>
        void WriteTo(ProtoWriter writer);

        /// <summary>Replaces the value of every field.</summary>
        void ReadFrom(ProtoReader reader);
    }

    /// <summary>Handles a call of the mod with the id <paramref name="mod"/>.</summary>
    /// <remarks><paramref name="argument"/> is reused after the handler returns. To store it, store its <c>Clone()</c>.</remarks>
    public delegate void CallHandler<T>(T argument, string mod);

    /// <summary>Handles a query, which it answers or refuses once, in this frame or a later one.</summary>
    /// <remarks><paramref name="argument"/> is reused after the handler returns. To store it, store its <c>Clone()</c>.</remarks>
    public delegate void QueryHandler<T, TAnswer>(T argument, Query<TAnswer> query) where TAnswer : IMessage;

    /// <summary>A mod's query that waits for an answer. It stays valid after its handler returns.</summary>
    public struct Query<TAnswer> where TAnswer : IMessage
    {
        readonly TypedMods mods;
        readonly ulong request;

        internal Query(TypedMods mods, string mod, ulong request)
        {
            this.mods = mods;
            this.request = request;
            Mod = mod;
        }

        /// <summary>The id of the mod that made it.</summary>
        public string Mod { get; }

        /// <summary>Answers it, or does nothing if its mod has stopped since. False when the queue is full: try again in a later frame.</summary>
        public bool Answer(TAnswer answer) => mods.Answer(request, answer);

        /// <summary>Rejects the mod's promise. False when the queue is full.</summary>
        public bool Refuse(string reason) => mods.Host.Refuse(request, reason);
    }

    /// <summary>One mod's declaration, or its answer to a hook.</summary>
    public struct ModValue<T>
    {
        internal ModValue(string mod, T value, IReadOnlyList<string> patchedBy)
        {
            Mod = mod;
            Value = value;
            PatchedBy = patchedBy;
        }

        /// <summary>The mod's id. Empty for an entry of the game's own content.</summary>
        public string Mod { get; }

        /// <summary>The argument of the declaration, or the answer.</summary>
        public T Value { get; }

        /// <summary>For an entry of content, the mods whose patches changed it, in load order.</summary>
        public IReadOnlyList<string> PatchedBy { get; }
    }

    /// <summary>The result of a hook. It and its answers are reused after the callback returns.</summary>
    public sealed class HookResult<T>
    {
        static readonly ObjectFactory Factory = new ObjectFactory(() => new HookResult<T>());

        // The fields that follow the ticket in the result of `outrigger_poll_bytes`.
        const int AnswersField = 6;

        internal static readonly Action<ProtoReader, ObjectFactory, Delegate> ReadAndInvoke = (reader, answerFactory, callback) =>
        {
            var result = (HookResult<T>)reader.Create(Factory);
            result.Answers.Clear();
            result.Missed.Clear();
            for (int number; (number = reader.ReadFieldNumber()) != 0;)
            {
                if (number == AnswersField) result.Answers.Add(ReadAnswer(reader, answerFactory));
                else result.Missed.Add(reader.ReadString());
            }
            ((Action<HookResult<T>>)callback)(result);
        };

        internal HookResult() { }

        /// <summary>The answers that came in time, in load order. To store a value, store its <c>Clone()</c>.</summary>
        public List<ModValue<T>> Answers { get; } = new List<ModValue<T>>();

        /// <summary>The ids of the mods that could have answered and did not.</summary>
        public List<string> Missed { get; } = new List<string>();

        static ModValue<T> ReadAnswer(ProtoReader reader, ObjectFactory factory)
        {
            var outerLimit = reader.Begin();
            reader.ReadFieldNumber();
            var mod = reader.ReadString();
            reader.ReadFieldNumber();
            var value = (T)reader.ReadMessage(factory);
            reader.End(outerLimit);
            return new ModValue<T>(mod, value, Array.Empty<string>());
        }
    }
}
